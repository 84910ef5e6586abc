// Sprays over all entropy values, whatever becomes of the packets.
#include "packet/nic/spray/sprays.hpp"

namespace weft {
namespace {

class Oblivious final : public Spray {
 public:
  explicit Oblivious(const EntropyCycle& cycle) : cycle_(cycle) {}

  std::uint32_t next() override { return cycle_.value(cycle_.next_index()); }

 private:
  EntropyCycle cycle_;
};

}  // namespace

std::unique_ptr<Spray> oblivious_spray(const EntropyCycle& cycle) {
  return std::make_unique<Oblivious>(cycle);
}

}  // namespace weft
