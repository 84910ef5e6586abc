#include "nic/algorithms.hpp"

namespace weft {

void add_no_control(Catalog& catalog) {
  catalog.controls.add({"none", "Line rate, with no window", {}}, [](const Value&) {
    return CongestionScheme{
        .make = [](const PathFacts& path) { return std::make_unique<CongestionControl>(path); }};
  });
}

}  // namespace weft
