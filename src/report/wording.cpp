#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/tally.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

const char* name_of(TraceEvent::What what) {
  constexpr std::array kNames = {"sent",    "resent", "forwarded", "trimmed",
                                 "dropped", "placed", "discarded"};
  return kNames.at(static_cast<std::size_t>(what));
}

std::string peer_name(const Graph& graph, NodeId node, PortId port) {
  return graph.name(graph.ports(node)[port].peer);
}

std::string capitalised(std::string text) {
  text[0] = static_cast<char>(std::toupper(text[0] & 0xff));
  return text;
}

std::string counter_title(std::string_view name) {
  static const std::map<std::string_view, const char*> kTitles = {
      {"retransmits", "Packets sent again"},
      {"ecn_marks", "ECN marks"},
      {"cnps", "CNPs"},
      {"pfc_pauses", "PFC pauses"},
      {"pfc_storms", "PFC storms"},
      {"table_updates", "Route updates"},
      {"fec_corrected", "Corrected by FEC"},
      {"fec_uncorrectable", "Beyond FEC"},
      {"peak_queue_bytes", "Deepest queue"}};
  if (const auto known = kTitles.find(name); known != kTitles.end()) return known->second;
  std::string words(name);
  std::ranges::replace(words, '_', ' ');
  return capitalised(words);
}

double rounded_dollars(double dollars) {
  if (dollars < 100) return std::round(dollars * 100) / 100;
  const double digit = std::max(std::pow(10, std::floor(std::log10(dollars)) - 3), 1.0);
  return std::round(dollars / digit) * digit;
}

std::string dollars_text(double dollars) {
  constexpr double kMostInDigits = 1e15;
  const double sum = rounded_dollars(dollars);
  if (sum >= kMostInDigits) return fmt::format("${:.4g}", sum);
  return sum == std::round(sum) ? '$' + with_commas(std::llround(sum))
                                : fmt::format("${:.2f}", sum);
}

std::string percent_text(double share) {
  return fmt::format("{:.{}f}%", 100 * share, std::abs(share) < 0.9995 ? 1 : 0);
}

std::string microseconds_text(double microseconds) {
  return microseconds == 0 ? "0 us" : rounded((1_us).scaled(microseconds));
}

std::string seconds_text(double seconds) {
  if (seconds < 120) return microseconds_text(seconds * 1e6);
  if (seconds < 3'600) return fmt::format("{:.3g} min", seconds / 60);
  if (seconds < 2 * 86'400) return fmt::format("{:.3g} h", seconds / 3'600);
  return fmt::format("{:.4g} days", seconds / 86'400);
}

std::string cost_basis_text(const CostRates& rates, double communication_share) {
  const std::string price = fmt::format("The price is for {} at {} an hour",
                                        count_of(rates.gpus, "GPU"), dollars_text(rates.gpu_hour));
  if (communication_share < 1) {
    return fmt::format("{}, and counts the whole step, of which exposed communication is {}.",
                       price, percent_text(communication_share));
  }
  return price +
         ". Communication is 100% of the step, so it is an upper bound: give the job its compute "
         "time for a real one.";
}

}  // namespace weft
