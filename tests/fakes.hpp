#pragma once

#include "settings/resolve.hpp"
#include "support.hpp"
#include "wire/plugin.hpp"

namespace weft {

/// An algorithm from the catalog, configured as a scenario would.
template <class Product>
Product configure(const Registry<Product>& registry, const std::string& yaml) {
  const Params shared = {param::size("size", "", ""), param::number("alpha", "", "")};
  return registry.make(
      resolve(parse_yaml(yaml, {}), param::choice("", "", "", registry.kinds(), shared), ""));
}

/// A switch whose queues a test sets by hand.
class FakeSwitch final : public SwitchView {
 public:
  explicit FakeSwitch(std::size_t port_count) : queues(port_count) {}

  NodeId id() const override { return 0; }
  Time now() const override { return time; }
  std::size_t ports() const override { return queues.size(); }
  Rate rate(PortId /*port*/) const override { return 400_Gbps; }
  Bytes queue(PortId port) const override { return queues[port]; }
  bool busy(PortId port) const override { return queues[port] > 0_B; }

  std::size_t lanes() const override { return 1; }
  Bytes lane_queue(PortId port, Lane /*lane*/) const override { return queues[port]; }
  bool blocked(PortId /*port*/) const override { return false; }
  bool leads_to_host(PortId /*port*/) const override { return false; }
  Bytes sent(PortId /*port*/) const override { return {}; }
  std::uint32_t edge_of(HostId host) const override { return host; }
  const NextHops& healthy_hops(HostId /*host*/) const override { return healthy; }
  std::vector<std::byte>* header(const Packet& /*packet*/) override { return nullptr; }
  void tell(PortId port, Note note) override { told.emplace_back(port, note); }
  void set_timer(Time /*at*/) override {}

  NextHops healthy;
  std::vector<std::pair<PortId, Note>> told;
  Time time;
  std::vector<Bytes> queues;
};

/// Notes what a selective transport settles.
class FakeSettlement final : public Settlement {
 public:
  void on_delivered(const Transmission& /*transmission*/) override { ++delivered; }
  void on_lost(const Transmission& /*transmission*/, Loss how) override { losses.push_back(how); }

  int delivered = 0;
  std::vector<Loss> losses;
};

inline Packet data_packet(std::uint32_t psn, unsigned flags = 0) {
  Packet packet;
  packet.psn = psn;
  packet.flags = static_cast<std::uint16_t>(flags);
  packet.resize(4178_B);
  return packet;
}

}  // namespace weft
