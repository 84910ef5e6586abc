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
      if (!peer) continue;
      is_impaired = is_impaired || inquiry.impaired_links.contains(view.link_of(port)) ||
                    view.total(Metric::tx_pause, port) > 0;
      receiver.received += static_cast<double>(view.total(Metric::rx_bytes, port));
      receiver.sent += static_cast<double>(view.total(Metric::tx_bytes, port));
      const auto queue = static_cast<double>(view.peak(Metric::queue_watermark, *peer));
      if (queue > receiver.queue)
        std::tie(receiver.queue, receiver.last_hop) = std::pair(queue, *peer);
    }
    if (!is_impaired && receiver.received + receiver.sent > 0) hosts.push_back(receiver);
  }
  return hosts;
}

}  // namespace

void find_incast(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  const std::vector<Receiver> hosts = active_hosts(inquiry);
  if (hosts.size() < 3) return;
  const auto usual = [&](double Receiver::*member, double share) {
    std::vector<double> values(hosts.size());
    std::ranges::transform(hosts, values.begin(), std::mem_fn(member));
    return quantile_of(std::move(values), share);
  };
  const double usual_received = usual(&Receiver::received, 0.75);
  const double usual_sent = usual(&Receiver::sent, 0.75);
  const double usual_queue = usual(&Receiver::queue, 0.75);
  for (const Receiver& host : hosts) {
    const Congestion congestion = congestion_at(view, host.last_hop);
    const double surplus = host.received - host.sent;
    if (!congestion.found() || surplus < host.queue / 2) continue;
    const bool takes_most = host.received > usual_received * 3 && host.received > usual_sent * 1.5;
    const bool queues_most = host.queue > usual_queue * 6 && surplus > usual_received / 10 &&
                             view.wire(host.last_hop, congestion.deepest.count()) > 6_us &&
                             host.received > usual_sent * 1.1;
    if (!takes_most && !queues_most) continue;
    const auto size = [](double bytes) { return rounded(Bytes(static_cast<std::int64_t>(bytes))); };
    inquiry.add(Standing::incast, surplus,
                {"incast",
                 {view.telemetry.devices[host.host].name},
                 congestion.since,
                 {view.describe(host.last_hop) + ' ' + congestion.text(),
                  fmt::format("the host received {} and sent {}; most hosts received under {}",
                              size(host.received), size(host.sent), size(usual_received))},
                 "No routing helps the last link. Stagger the senders or spread the receivers, "
                 "and give this traffic a priority of its own."});
  }
}

}  // namespace weft
