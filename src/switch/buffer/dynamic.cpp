#include "switch/algorithms.hpp"

namespace weft {
namespace {

/// Choudhury and Hahne's dynamic threshold: n full queues each settle at alpha / (1 + n alpha)
/// of the pool, and some is always left for a newcomer.
class DynamicThreshold final : public BufferPolicy {
 public:
  Bytes limit(const BufferClaim& claim, SwitchView& /*view*/) override {
    return claim.free.scaled(claim.alpha);
  }
};

}  // namespace

void add_dynamic_buffer(Catalog& catalog) {
  catalog.buffers.add(
      {"dynamic", "A queue may hold `alpha` times the pool's free bytes", {}},
      [](const Value&) { return Buffering{[] { return std::make_unique<DynamicThreshold>(); }}; });
}

}  // namespace weft
