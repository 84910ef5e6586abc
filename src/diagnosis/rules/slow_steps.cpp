// slow-host, from the step counters: a GPU computes longer than its peers for the same steps.
// Waiting is no part of that time, so the job's layout does not matter.
#include <map>

#include "diagnosis/inquiry.hpp"

namespace weft {
namespace {

constexpr double kSlowerBy = 0.05;
constexpr double kLeastExcessNs = 2000;

/// Ranks with the same work have the same jobs, and begin with collectives of the same kinds.
using Role = std::pair<int, std::set<std::pair<std::string_view, Bytes>>>;

/// The ports that hold the step counters, by their hosts' role.
std::map<Role, std::vector<PortIndex>> peers_by_role(const Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  std::vector<Role> roles(view.telemetry.devices.size());
  for (const CollectiveRecord& record : view.telemetry.collectives) {
    if (record.sequence == 0) roles[record.host].second.emplace(record.operation, record.size);
  }
  std::map<Role, std::vector<PortIndex>> peers;
  for (const PortIndex port : view.telemetry[Metric::steps].ports()) {
    if (!view.device_of(port).job) continue;
    Role& role = roles[view.port(port).device];
    role.first = *view.device_of(port).job;
    peers[role].push_back(port);
  }
  return peers;
}

/// The median time that so many steps took, where two or more hosts were sampled at that count.
std::map<std::int64_t, double> usual_times(const FabricView& view,
                                           const std::vector<PortIndex>& peers) {
  std::map<std::int64_t, std::vector<double>> times;
  for (const PortIndex port : peers) {
    const Row steps = view.row(Metric::steps, port);
    for (std::size_t i = 1; i < steps.size(); ++i) {
      if (steps[i] == steps[i - 1]) continue;
      times[steps[i]].push_back(static_cast<double>(view.level(Metric::step_compute, port, i)));
    }
  }
  std::map<std::int64_t, double> usual;
  for (auto& [steps, all] : times) {
    if (all.size() > 1) usual[steps] = quantile_of(std::move(all), 0.5);
  }
  return usual;
}

/// Steps, and the nanoseconds for which a host and its median peer computed in them.
struct Work {
  double steps = 0;
  double own = 0;
  double usual = 0;

  double excess() const { return own - usual; }
};

void judge(Inquiry& inquiry, PortIndex port, const std::map<std::int64_t, double>& usual) {
  const FabricView& view = inquiry.view;
  const Row steps = view.row(Metric::steps, port);
  Work seen;
  Work slow;
  Time seen_at;
  Time since = kNever;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    if (steps[i] <= steps[i - 1] || !usual.contains(steps[i])) continue;
    const Work all{static_cast<double>(steps[i]),
                   static_cast<double>(view.level(Metric::step_compute, port, i)),
                   usual.at(steps[i])};
    const Work latest{all.steps - seen.steps, all.own - seen.own, all.usual - seen.usual};
    if (latest.steps > 0 && latest.excess() > std::max(latest.usual * kSlowerBy, kLeastExcessNs)) {
      slow = {slow.steps + latest.steps, slow.own + latest.own, slow.usual + latest.usual};
      since = std::min(since, seen_at);
    }
    seen = all;
    seen_at = view.start_of(i);
  }
  // What it makes up for later was another order of several jobs' steps, or jitter.
  if (slow.steps == 0 || seen.excess() < slow.excess() / 2) return;
  const auto each = [&](double nanoseconds) {
    return rounded(bounded_time(nanoseconds / slow.steps * (1_ns).real()));
  };
  inquiry.add(Standing::slow_host, slow.excess() * (1_ns).real(),
              {"slow-host",
               {view.device_of(port).name},
               since,
               {fmt::format("it computes for {} in a step, and the job's other ranks for {}",
                            each(slow.own), each(slow.usual)),
                fmt::format("it was slow in {:.0f} of {:.0f} steps", slow.steps, seen.steps)},
               "The network is not the cause. Unless the job gives it more work, check the GPU's "
               "clocks, temperature and ECC errors, and what else runs on the host; or swap the "
               "host out."});
}

}  // namespace

void find_slow_steps(Inquiry& inquiry) {
  for (const auto& [role, peers] : peers_by_role(inquiry)) {
    const std::map<std::int64_t, double> usual = usual_times(inquiry.view, peers);
    for (const PortIndex port : peers) judge(inquiry, port, usual);
  }
}

}  // namespace weft
