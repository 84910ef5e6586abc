#include "packet/switch/buffer/thresholds.hpp"

#include "packet/switch/algorithms.hpp"

namespace weft {

namespace {

class EqualParts final : public BufferPolicy {
 public:
  Bytes limit(const BufferClaim& claim, SwitchView& view) override {
    return claim.pool.scaled(claim.alpha / static_cast<double>(view.ports() * view.lanes()));
  }
};

}  // namespace

void add_dynamic_buffer(Catalog& catalog) {
  catalog.buffers.add(
      {"dynamic", "A queue may hold `alpha` times the pool's free bytes", {}},
      [](const Value&) { return Buffering{[] { return std::make_unique<DynamicThreshold>(); }}; });
}

void add_static_buffer(Catalog& catalog) {
  catalog.buffers.add(
      {"static", "Every port and priority in use has an equal part, times `alpha`", {}},
      [](const Value&) { return Buffering{[] { return std::make_unique<EqualParts>(); }}; });
}

}  // namespace weft
