// The rates that InfiniBand's names of speeds stand for.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "core/spelling.hpp"
#include "core/units.hpp"

namespace weft {

/// The data rate of one lane at a speed such as "NDR". Up to QDR its signalling is a quarter
/// faster.
inline std::optional<Rate> infiniband_lane_rate(std::string_view speed) {
  constexpr auto kRates = std::to_array<std::pair<std::string_view, Rate>>({{"sdr", 2_Gbps},
                                                                            {"ddr", 4_Gbps},
                                                                            {"qdr", 8_Gbps},
                                                                            {"fdr10", 10_Gbps},
                                                                            {"fdr", 14_Gbps},
                                                                            {"edr", 25_Gbps},
                                                                            {"hdr", 50_Gbps},
                                                                            {"ndr", 100_Gbps},
                                                                            {"xdr", 200_Gbps}});
  for (const auto& [name, rate] : kRates) {
    if (same_name(name, speed)) return rate;
  }
  return std::nullopt;
}

}  // namespace weft
