#include "switch/algorithms.hpp"
#include "switch/routing/flow_hash.hpp"

namespace weft {
namespace {

class Ecmp final : public Router {
 public:
  explicit Ecmp(Seed seed) : hash_(seed) {}

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& /*view*/) override {
    return hash_.choose(packet, hops);
  }

 private:
  FlowHash hash_;
};

}  // namespace

void add_ecmp_routing(Catalog& catalog) {
  catalog.routing.add(
      {"ecmp", "A hash of the five-tuple keeps each connection on one path", {}}, [](const Value&) {
        return Routing{.make = [](Seed seed) { return std::make_unique<Ecmp>(seed); }};
      });
}

}  // namespace weft
