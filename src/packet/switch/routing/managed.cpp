// The routing `subnet-manager`.
#include "packet/switch/algorithms.hpp"

namespace weft {
namespace {

/// The manager's tables leave a switch nothing to choose.
class TableFollower final : public Router {
 public:
  PortId choose(const Packet& /*packet*/, const NextHops& hops, SwitchView& /*view*/) override {
    return hops.ports[0];
  }
};

}  // namespace

void add_managed_routing(Catalog& catalog) {
  catalog.routing.add(
      {"subnet-manager",
       "InfiniBand's manager gives every switch one port for each host",
       {param::word("engine", "minhop", {"minhop", "ftree", "dfsssp"}, "How it computes the tables")
            .source("OpenSM"),
        param::time("reaction", "5ms",
                    "From a link's change, or from a poll, until new tables are live"),
        param::time("rebalance", "off",
                    "How often it polls the links' load, to route around congestion")
            .range(10_us, 3600_s)
            .or_word("off"),
        param::number("busy", "0.9",
                      "Under `rebalance`, the load of a link at which it looks for better routes")
            .range(0, 1),
        param::list(
            "tables",
            "The first tables, as `weft import` makes them from `dump_fts`: a switch's name, "
            "and its port for each host",
            param::text("", "", ""))}},
      [](const Value& keys) {
        return Routing{.make = [](Seed) { return std::make_unique<TableFollower>(); },
                       .manager = {{keys["engine"].text(), keys["reaction"].time(),
                                    keys["rebalance"].value_or(kNever), keys["busy"].number()}},
                       .of_ordered = Spreading::none};
      });
}

}  // namespace weft
