// The routing `ecmp`.
#include "packet/switch/algorithms.hpp"
#include "packet/switch/routing/flow_hash.hpp"
#include "packet/switch/routing/oblivious_router.hpp"

namespace weft {
namespace {

class Ecmp final : public ObliviousRouter {
 public:
  Ecmp(HashSettings settings, Seed seed) : hash_(seed, settings) {}

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) override {
    return hash_.choose(packet, hops, view);
  }

  void choose_ahead(std::span<Packet* const> packets, const ForwardingTable& table,
                    ForwardingTable::Way* ways) const override {
    if (!hash_.is_plain()) return table.look_up(packets, ways);
    table.look_up(packets, ways, [this](const Packet& packet, std::uint32_t count) {
      return pick(hash_.of(packet), count);
    });
  }

 private:
  FlowHash hash_;
};

}  // namespace

void add_ecmp_routing(Catalog& catalog) {
  const Params weighted = {param::boolean(
      "weighted", "false", "Ports get flows in proportion to the capacity left behind them")};
  catalog.routing.add(
      {"ecmp", "A hash of the five-tuple keeps each connection on one path",
       hash_params() + weighted},
      [](const Value& keys) {
        return Routing{.make = [settings = read_hash_settings(keys)](
                                   Seed seed) { return std::make_unique<Ecmp>(settings, seed); },
                       .of_ordered = Spreading::none};
      });
}

}  // namespace weft
