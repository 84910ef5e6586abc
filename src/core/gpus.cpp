#include "core/gpus.hpp"

#include <algorithm>
#include <array>

namespace weft {

std::span<const Gpu> known_gpus() {
  using enum Generation;
  // What GPUDirect reaches over 16 lanes of PCIe 4, 5 and 6.
  constexpr Rate kGen4 = 210_Gbps;
  constexpr Rate kGen5 = 440_Gbps;
  constexpr Rate kGen6 = 880_Gbps;
  static constexpr std::array<Gpu, 8> kGpus{{
      {"a100", ampere, 8, 0, 1920_Gbps, kGen4, 312e12, 0, 80_GiB, 16'000_Gbps},
      {"h100", hopper, 8, 0, 2960_Gbps, kGen5, 989e12, 1979e12, 80_GiB, 26'800_Gbps},
      {"h200", hopper, 8, 0, 2960_Gbps, kGen5, 989e12, 1979e12, 141_GiB, 38'400_Gbps},
      {"h800", hopper, 8, 0, 1320_Gbps, kGen5, 989e12, 1979e12, 80_GiB, 26'800_Gbps},
      {"b200", blackwell, 8, 0, 5760_Gbps, kGen5, 2250e12, 4500e12, 180_GiB, 64'000_Gbps},
      {"gb200", blackwell, 4, 72, 5760_Gbps, kGen6, 2500e12, 5000e12, 186_GiB, 64'000_Gbps},
      {"gb300", blackwell, 4, 72, 5760_Gbps, kGen6, 2500e12, 5000e12, 279_GiB, 64'000_Gbps},
      {"mi300x", cdna3, 8, 0, 2880_Gbps, kGen5, 1307e12, 2610e12, 192_GiB, 42'400_Gbps},
  }};
  return kGpus;
}

const Gpu* find_gpu(std::string_view name) {
  const std::span<const Gpu> gpus = known_gpus();
  const auto found = std::ranges::find(gpus, name, &Gpu::name);
  return found == gpus.end() ? nullptr : &*found;
}

}  // namespace weft
