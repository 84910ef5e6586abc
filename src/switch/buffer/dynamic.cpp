#include "switch/buffer/dynamic.hpp"

#include "switch/algorithms.hpp"

namespace weft {

void add_dynamic_buffer(Catalog& catalog) {
  catalog.buffers.add(
      {"dynamic", "A queue may hold `alpha` times the pool's free bytes", {}},
      [](const Value&) { return Buffering{[] { return std::make_unique<DynamicThreshold>(); }}; });
}

}  // namespace weft
