// The routing `source`, in which the sender chooses the path.
#include "packet/switch/algorithms.hpp"
#include "packet/switch/routing/oblivious_router.hpp"

namespace weft {
namespace {

/// The entropy value spells the path, as an SRv6 address would. Its low half counts through a
/// leaf's uplinks, and the whole of it picks the rest. No switch has a seed, so a reply retraces
/// the spines and cores of its packet.
class SourceRouter final : public ObliviousRouter {
 public:
  void on_start(SwitchView& view) override {
    for (std::size_t port = 0; port < view.ports(); ++port) {
      is_leaf_ = is_leaf_ || view.leads_to_host(static_cast<PortId>(port));
    }
  }

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& /*view*/) override {
    const auto count = static_cast<std::uint32_t>(hops.ports.size());
    return hops.ports[is_leaf_ ? at_leaf(packet, count) : above_leaves(packet, count)];
  }

  [[gnu::flatten]] void choose_ahead(std::span<Packet* const> packets, const ForwardingTable& table,
                                     ForwardingTable::Way* ways) const override {
    is_leaf_ ? table.look_up(packets, ways, at_leaf) : table.look_up(packets, ways, above_leaves);
  }

 private:
  static std::uint32_t route_of(const Packet& packet) {
    return packet.is_request() ? packet.entropy : ~packet.entropy;
  }
  static std::uint32_t at_leaf(const Packet& packet, std::uint32_t count) {
    return (route_of(packet) & 0xffff) % count;
  }
  static std::uint32_t above_leaves(const Packet& packet, std::uint32_t count) {
    return pick(mix(route_of(packet)), count);
  }

  bool is_leaf_ = false;
};

}  // namespace

void add_source_routing(Catalog& catalog) {
  catalog.routing.add(
      {"source",
       "The sender's entropy value fixes the path, and switches never route around a failure",
       {}},
      [](const Value&) {
        return Routing{.make = [](Seed) { return std::make_unique<SourceRouter>(); },
                       .is_static = true,
                       .of_ordered = Spreading::none};
      });
}

}  // namespace weft
