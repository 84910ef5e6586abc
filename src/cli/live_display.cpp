#include "cli/live_display.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>

#include "cli/streams.hpp"
#include "control/event_log.hpp"
#include "core/spelling.hpp"
#include "report/text.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

std::string bar_row(const std::string& label, double share, const std::string& remark) {
  constexpr std::size_t kBar = 25;
  const auto filled = static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * kBar));
  return fmt::format("  {:<24} [{:<{}}] {:3.0f}%  {}", printable(label), std::string(filled, '#'),
                     kBar, 100 * std::min(share, 1.0), remark);
}

std::size_t terminal_rows() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_row == 0 ? 24 : size.ws_row;
}

}  // namespace

void LiveDisplay::show(const LiveStatus& status) {
  if (!measured_) introduce(status);
  measure_loads(status);
  if (!has_terminal()) return;
  const std::size_t room = std::max<std::size_t>(terminal_rows(), 4) - 1;
  const bool is_behind = status.lag.real() * status.slowdown > (100_ms).real();
  std::vector<std::string> rows = job_rows(status);
  rows.insert(rows.begin(),
              fmt::format("at {}{}", rounded(status.now),
                          is_behind ? ", " + rounded(status.lag) + " behind the clock" : ""));
  rows.resize(std::min(rows.size(), room / 2 + 1));
  std::ranges::move(link_rows(status, room - rows.size()), std::back_inserter(rows));
  // Without wrapping, so that a narrow terminal does not upset the count of rows.
  std::string text = wipe() + "\033[?7l";
  for (const std::string& row : rows) text += row + '\n';
  rows_shown_ = rows.size();
  say("{}\033[?7h", text);
}

void LiveDisplay::tell(const std::string& news) { say("{}{}\n", wipe(), news); }

void LiveDisplay::introduce(const LiveStatus& status) const {
  const Graph& graph = scenario_.graph;
  std::vector<std::string> ids;
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    ids.push_back(fmt::format("{} {}{}", graph.name(node), status.processes[node],
                              node + 1 < graph.nodes() ? "," : ""));
  }
  say("{} processes on {} UDP sockets, at a slowdown of {}\n{}", graph.nodes(),
      2 * graph.links().size(), with_commas(std::llround(status.slowdown)),
      ids.empty() ? "" : report::wrapped("the switches' process ids: ", ids, 2));
}

/// Over a period that holds enough frames for the bars to stand still.
void LiveDisplay::measure_loads(const LiveStatus& status) {
  constexpr std::int64_t kFrames = 100;
  const Graph& graph = scenario_.graph;
  if (!measured_) measured_ = status;
  loads_.resize(status.sent.size());
  const Time period = status.now - measured_->now;
  if (period < wire_time(scenario_.largest_frame * kFrames, graph.total_rate(0))) return;
  for (NodeId node = 0, index = 0; node < graph.nodes(); ++node) {
    for (const Graph::End& end : graph.ports(node)) {
      loads_[index] =
          wire_time(status.sent[index] - measured_->sent[index], graph.cable(end).rate) / period;
      ++index;
    }
  }
  measured_ = status;
}

std::vector<std::string> LiveDisplay::job_rows(const LiveStatus& status) const {
  std::vector<std::string> rows;
  for (std::size_t id = 0; id < status.jobs.size(); ++id) {
    const LiveStatus::JobStatus& job = status.jobs[id];
    const char* remark = job.failed ? "failed" : "sent";
    rows.push_back(bar_row("job " + scenario_.jobs[id].name, job.completed ? 1 : job.share_sent,
                           job.completed ? "done" : remark));
  }
  return rows;
}

/// The directions that have carried data. Where they do not all fit, those between switches come
/// first, and among them those that have carried the most.
std::vector<std::string> LiveDisplay::link_rows(const LiveStatus& status, std::size_t room) const {
  struct Direction {
    std::size_t index;
    NodeId from;
    NodeId to;
  };
  constexpr std::int64_t kMostlyReplies = 20;
  const Graph& graph = scenario_.graph;
  std::vector<Direction> used;
  for (NodeId node = 0, index = 0; node < graph.nodes(); ++node) {
    for (const Graph::End& end : graph.ports(node)) {
      const Bytes back = status.sent[port_index(graph, end.peer, end.peer_port)];
      if (status.sent[index] * kMostlyReplies > back) used.push_back({index, node, end.peer});
      ++index;
    }
  }
  const std::size_t count = used.size();
  if (count > room) {
    std::ranges::stable_sort(used, std::greater(), [&](const Direction& way) {
      return std::pair(!graph.is_host(way.from) && !graph.is_host(way.to), status.sent[way.index]);
    });
    used.resize(room - 1);
    std::ranges::sort(used, {}, &Direction::index);
  }
  std::vector<std::string> rows;
  for (const Direction& way : used) {
    const bool is_down = status.processes[way.from] == 0 || status.processes[way.to] == 0;
    rows.push_back(bar_row(graph.name(way.from) + " > " + graph.name(way.to),
                           is_down ? 0 : loads_[way.index], is_down ? "down" : ""));
  }
  if (count > room) rows.push_back(fmt::format("  and {} more", count - used.size()));
  return rows;
}

std::string LiveDisplay::wipe() {
  return rows_shown_ == 0 ? "" : fmt::format("\r\033[{}A\033[J", std::exchange(rows_shown_, 0));
}

}  // namespace weft
