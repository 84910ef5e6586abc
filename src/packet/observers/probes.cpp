#include "packet/observers/probes.hpp"

#include <algorithm>

#include "core/limits.hpp"

namespace weft {

bool ProbeRecorder::watches(std::uint32_t connection) const {
  const Packet& header = nic().queue_pair(connection).header();
  return header.dst == probe_.peer && header.job == probe_.job.value_or(header.job);
}

void ProbeRecorder::on_arrival(const Packet& packet) {
  if (!probe_.queue && packet.kind == PacketKind::ack && watches(packet.connection)) {
    add({packet.connection, packet.path, Quantity::rtt}, packet.at,
        in_us(packet.at - packet.sent_at));
  }
}

void ProbeRecorder::after(Time now) {
  if (probe_.queue) return add({}, now, fabric_.queued(probe_.node, *probe_.queue).real());
  for (; connections_seen_ < nic().connections(); ++connections_seen_) {
    if (watches(connections_seen_)) connections_.push_back(connections_seen_);
  }
  for (const std::uint32_t connection : connections_) {
    for (const Path& path : nic().paths(connection)) {
      add({connection, path.index, Quantity::rate}, now, in_gbps(path.control->rate()));
      if (path.control->window() == Bytes::max()) continue;
      add({connection, path.index, Quantity::window}, now, path.control->window().real());
    }
  }
}

void ProbeRecorder::add(const Key& key, Time now, double value) {
  if (now < probe_.from || now >= probe_.until) return;
  ProbeSeries& series = series_[key];
  const bool is_sample = key.quantity == Quantity::rtt;
  if (!is_sample && !series.points.empty() && series.points.back().value == value) return;
  if (points_ == limits::kProbePoints / std::ssize(scenario_.probes)) {
    series.cut_short = true;
    return;
  }
  ++points_;
  series.points.push_back({now, value});
}

std::string ProbeRecorder::name_of(const Key& key) const {
  std::string name = probe_.name;
  if (probe_.queue) return name;
  if (connections_.size() > 1) name += fmt::format(" qp {}", key.connection);
  const std::span<const Path> paths = nic().paths(key.connection);
  if (paths.size() > 1) name += fmt::format(" port {}", paths[key.path].port);
  return name;
}

std::vector<ProbeSeries> ProbeRecorder::take() {
  constexpr std::array kNames = {"queue_bytes", "rate_gbps", "window_bytes", "rtt_us"};
  std::vector<ProbeSeries> all;
  for (auto& [key, series] : series_) {
    series.probe = name_of(key);
    series.quantity = kNames.at(static_cast<std::size_t>(key.quantity));
    all.push_back(std::move(series));
  }
  return all;
}

void LinkTap::on_arrival(const Packet& packet) {
  const bool is_frame = packet.end_to_end() || packet.kind == PacketKind::pause;
  if (!is_frame || packet.port != port_ || packet.at < from_ || frames_.size() == most_) return;
  CapturedFrame& frame = frames_.emplace_back();
  frame.packet = packet;
  frame.packet.extension = 0;
  if (packet.end_to_end()) frame.packet.at -= link_.terms().pipeline_in;
  if (const Extension* extension = context_.extension_of(packet)) frame.extension = *extension;
  frame.from = link_.peer();
  frame.from_port = link_.peer_port();
  frame.to = node_;
}

}  // namespace weft
