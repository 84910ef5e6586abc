// The buffer policies `dynamic` and `static`.
#pragma once

#include "wire/buffer_policy.hpp"

namespace weft {

/// Choudhury and Hahne's dynamic threshold: n full queues each settle at alpha / (1 + n alpha)
/// of the pool, and some is always left for a newcomer.
class DynamicThreshold final : public BufferPolicy {
 public:
  Bytes limit(const BufferClaim& claim, SwitchView& /*view*/) override {
    return claim.free.scaled(claim.alpha);
  }
};

}  // namespace weft
