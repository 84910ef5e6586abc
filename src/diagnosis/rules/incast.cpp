// incast: the link to one host is congested, because that host is sent more than the others are.
#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

struct Receiver {
  DeviceIndex host = 0;
  PortIndex last_hop = 0;  ///< the switch port with the deepest queue towards it
  double queue = 0;
  double received = 0;
  double sent = 0;
};

std::vector<Receiver> active_hosts(const Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  std::vector<Receiver> hosts;
  for (DeviceIndex host = 0; host < view.telemetry.devices.size(); ++host) {
    if (!view.telemetry.devices[host].is_host()) continue;
    Receiver receiver{host, 0, -1};
    bool is_impaired = false;
    for (const PortIndex port : view.ports_of(host)) {
      const auto peer = view.port(port).peer;
      if (!peer || !view.knows(Metric::rx_bytes, port) || !view.knows(Metric::tx_bytes, port)) {
        continue;
      }
      is_impaired = is_impaired || inquiry.impaired_links.contains(view.link_of(port)) ||
                    view.total(Metric::tx_pause, port) > 0;
      receiver.received += static_cast<double>(view.total(Metric::rx_bytes, port));
      receiver.sent += static_cast<double>(view.total(Metric::tx_bytes, port));
      const auto queue = static_cast<double>(view.peak(Metric::queue_watermark, *peer));
      if (queue > receiver.queue) {
        std::tie(receiver.queue, receiver.last_hop) = std::pair(queue, *peer);
      }
    }
    if (!is_impaired && receiver.received + receiver.sent > 0) hosts.push_back(receiver);
  }
  return hosts;
}

/// Routes that depend on the destination alone merge early, and then the queue is upstream.
std::optional<PortIndex> congested_on_the_way(const FabricView& view, PortIndex last_hop) {
  constexpr int kMostHops = 4;
  std::optional<PortIndex> port = last_hop;
  for (int hop = 0; port && hop < kMostHops; ++hop) {
    if (congestion_at(view, *port).found()) return port;
    const PortIndex out = *std::exchange(port, std::nullopt);
    std::int64_t most = view.total(Metric::tx_bytes, last_hop) / 2;
    for (const PortIndex in : view.ports_of(view.port(out).device)) {
      if (in == out || !view.joins_switches(in) || view.total(Metric::rx_bytes, in) <= most) {
        continue;
      }
      most = view.total(Metric::rx_bytes, in);
      port = view.port(in).peer;
    }
  }
  return std::nullopt;
}

/// GPUs of one server send and receive through each other's NICs, which leaves some with a surplus.
std::set<DeviceIndex> hosts_that_share_nics(const Telemetry& telemetry) {
  std::set<DeviceIndex> hosts;
  for (const CollectiveRecord& record : telemetry.collectives) {
    const Communicator& group = telemetry.communicators[record.communicator];
    if (group.servers > 1 && group.servers < group.ranks) hosts.insert(record.host);
  }
  return hosts;
}

}  // namespace

void find_incast(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  const std::vector<Receiver> hosts = active_hosts(inquiry);
  if (hosts.size() < 3) return;
  const auto usual = [&](auto measure) {
    std::vector<double> values(hosts.size());
    std::ranges::transform(hosts, values.begin(), measure);
    return quantile_of(std::move(values), 0.75);
  };
  const double usual_received = usual(&Receiver::received);
  const double usual_sent = usual(&Receiver::sent);
  const double usual_queue = usual(&Receiver::queue);
  // Ranks of a collective receive what they send, so beside one a smaller surplus stands out.
  const double usual_surplus =
      usual([](const Receiver& host) { return std::max(host.received - host.sent, 0.); });
  const bool is_balanced = usual_surplus < usual_received / 50;
  // After a loss, resent packets give some hosts a surplus too.
  const bool has_losses = inquiry.has(Standing::deadlock, Standing::link_down);
  const std::set<DeviceIndex> sharing = hosts_that_share_nics(view.telemetry);
  const Time negligible = least_computing(view) / 20;
  for (const Receiver& host : hosts) {
    const double surplus = host.received - host.sent;
    const bool takes_most = host.received > usual_received * 3 && host.received > usual_sent * 1.5;
    const bool stands_out =
        !has_losses && surplus > usual_received / 10 && host.received > usual_received * 1.1 &&
        (is_balanced || (host.queue > usual_queue * 10 && surplus > usual_surplus * 4));
    if (surplus < host.queue / 2 || (!takes_most && !stands_out)) continue;
    const std::optional<PortIndex> port = congested_on_the_way(view, host.last_hop);
    if (!port ||
        view.wire(host.last_hop, static_cast<std::int64_t>(std::min(surplus, 1e18))) < negligible) {
      continue;
    }
    if (sharing.contains(host.host) && surplus < host.sent / 2) continue;
    const Congestion congestion = congestion_at(view, *port);
    const auto size = [](double bytes) { return rounded(Bytes(static_cast<std::int64_t>(bytes))); };
    inquiry.add(Standing::incast, surplus,
                {"incast",
                 {view.telemetry.devices[host.host].name},
                 congestion.since,
                 {view.describe(*port) + ' ' + congestion.text(),
                  fmt::format("the host received {} and sent {}; most hosts received under {}",
                              size(host.received), size(host.sent), size(usual_received))},
                 "No routing helps the last link. Stagger the senders or spread the receivers, "
                 "and give this traffic a priority of its own."});
  }
}

}  // namespace weft
