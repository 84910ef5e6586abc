// A buffer plug-in. A queue may hold no more than its port can send in a given time, however much
// of the pool is free.
#include "wire/plugin.hpp"

namespace {

using namespace weft;

class DelayCap final : public BufferPolicy {
 public:
  explicit DelayCap(Time delay) : delay_(delay) {}

  Bytes limit(const BufferClaim& claim, SwitchView& view) override {
    return std::min(bytes_in(delay_, view.rate(claim.port)), claim.free.scaled(claim.alpha));
  }

 private:
  Time delay_;
};

}  // namespace

WEFT_PLUGIN(catalog) {
  catalog.buffers.add(
      {"delay-cap",
       "A queue may hold what its port sends in `delay`",
       {param::time("delay", "20us", "The longest wait in one queue").range(1_us, 1_s)}},
      [](const Value& keys) {
        const Time delay = keys["delay"].time();
        return Buffering{[delay] { return std::make_unique<DelayCap>(delay); }};
      });
}
