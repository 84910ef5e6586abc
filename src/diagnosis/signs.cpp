#include "diagnosis/signs.hpp"

#include <algorithm>
#include <map>

#include "diagnosis/wording.hpp"

namespace weft {
namespace {

constexpr double kWarningBer = 1e-5;
constexpr int kWarningBin = 8;
/// For the codes that correct only 7 symbols.
constexpr int kShortCodesWarningBin = 5;
/// Below the warning level, a BER counts if it is above this and has risen by kSteepRise.
constexpr double kNotableBer = 3e-6;
constexpr double kSteepRise = 30;
/// A handful of errors in a short interval says nothing of the ratio.
constexpr double kFewestErrors = 20;

/// Some thirty packets, or on a slow link what it sends in 2.5 us.
Bytes standing_queue(Rate rate) { return std::clamp(bytes_in(2500_ns, rate), 30_KB, 125_KB); }

}  // namespace

OpticHealth optic_health(const FabricView& view, PortIndex port) {
  OpticHealth health;
  const BitErrors errors(view.telemetry, port);
  Time rising = kNever;
  for (std::size_t to = view.is_snapshot() ? 0 : 1; to < view.samples(); ++to) {
    const std::size_t from = to == 0 ? 0 : to - 1;
    const double ber = errors.between(from, to).value_or(ErrorRatios{}).pre_fec;
    if (from == 0) health.first = ber;
    if (ber * errors.bits(from, to) < kFewestErrors) continue;
    health.worst = std::max(health.worst, ber);
    if (ber >= std::min(kWarningBer, std::max(health.first, 1e-8) * kSteepRise)) {
      rising = std::min(rising, view.telemetry.times[from]);
    }
  }
  if (health.worst >= kNotableBer) health.since = rising;
  const std::int64_t strength = view.peak(Metric::fec_strength, port);
  if (strength > 0 && strength < kFecBins) health.strength = static_cast<int>(strength);
  const int warning = health.strength < kFecBins ? kShortCodesWarningBin : kWarningBin;
  for (int bin = 1; bin <= kFecBins; ++bin) {
    if (view.total(fec_bin(bin), port) == 0) continue;
    health.top_bin = bin;
    if (bin >= warning) health.since = std::min(health.since, view.onset(fec_bin(bin), port));
  }
  return health;
}

std::int64_t errors_after_fec(const FabricView& view, PortIndex port) {
  return std::max({view.total(Metric::fec_uncorrectable, port),
                   view.total(Metric::symbol_errors, port), view.total(Metric::crc_errors, port)});
}

std::int64_t unexplained_errors(const FabricView& view, PortIndex port) {
  const bool is_explained =
      view.knows(Metric::crc_errors, port) || view.knows(Metric::fec_uncorrectable, port);
  return is_explained ? 0 : view.total(Metric::rx_errors, port);
}

std::vector<PlaneLoad> plane_loads(const FabricView& view) {
  std::map<int, PlaneLoad> planes;
  // Real counters may cover one plane better than another, which must not pass for its load.
  std::map<int, std::int64_t> signal_ports;
  const auto is_counted = [&view](PortIndex port) {
    return !view.port(port).peer || view.knows(Metric::tx_bytes, port);
  };
  for (PortIndex port = 0; port < view.port_count(); ++port) {
    const std::optional<int> plane = plane_of(view.telemetry, port);
    if (!plane) continue;
    PlaneLoad& load = planes.try_emplace(*plane, PlaneLoad{*plane}).first->second;
    if (view.device_of(port).is_host()) {
      if (!std::ranges::all_of(view.ports_of(view.port(port).device), is_counted)) continue;
      load.bytes += view.total(Metric::tx_bytes, port);
      load.packets += view.total(Metric::tx_packets, port);
      continue;
    }
    for (const Metric signal :
         {Metric::ecn_marked, Metric::trimmed, Metric::tx_discards, Metric::tx_pause}) {
      signal_ports[*plane] += view.knows(signal, port) ? 1 : 0;
      load.signals += view.total(signal, port);
      load.congested_since = std::min(load.congested_since, view.onset(signal, port));
    }
  }
  std::vector<PlaneLoad> loads;
  loads.reserve(planes.size());
  for (const auto& [plane, load] : planes) loads.push_back(load);
  const auto is_unread = [&](const PlaneLoad& load) { return signal_ports[load.plane] == 0; };
  if (view.telemetry.is_real && std::ranges::any_of(loads, is_unread)) {
    for (PlaneLoad& load : loads) load.signals = 0;
  }
  return loads.size() > 1 ? loads : std::vector<PlaneLoad>();
}

Congestion congestion_at(const FabricView& view, PortIndex port) {
  Congestion congestion;
  if (view.has_only_loads()) {
    // Congestion control keeps an overloaded link somewhat short of full.
    constexpr double kFull = 0.7;
    for (std::size_t interval = 1; interval < view.samples() && !congestion.found(); ++interval) {
      if (view.utilisation(port, interval) >= kFull) congestion.since = view.start_of(interval);
    }
    // Real ports count their drops, even if not their marks.
    if (congestion.found() || !view.telemetry.is_real) return congestion;
  }
  congestion.deepest = Bytes(view.peak(Metric::queue_watermark, port));
  congestion.marks = view.total(Metric::ecn_marked, port);
  congestion.lost = view.total(Metric::trimmed, port) + view.total(Metric::tx_discards, port);
  for (const Metric signal : {Metric::ecn_marked, Metric::trimmed, Metric::tx_discards}) {
    congestion.since = std::min(congestion.since, view.onset(signal, port));
  }
  const Bytes standing = standing_queue(view.port(port).rate);
  if (congestion.deepest < standing) return congestion;
  for (std::size_t interval = 1; interval < view.samples(); ++interval) {
    if (view.level(Metric::queue_watermark, port, interval) >= standing.count()) {
      congestion.since = std::min(congestion.since, view.start_of(interval));
      break;
    }
  }
  return congestion;
}

std::string Congestion::text() const {
  std::vector<std::string> parts;
  if (deepest > 0_B) parts.push_back("queued up to " + rounded(deepest));
  if (marks > 0) parts.push_back("marked " + count_of(marks, "packet"));
  if (lost > 0) parts.push_back("dropped or trimmed " + count_of(lost, "packet"));
  return parts.empty() ? "was full, by its load alone" : listing(parts);
}

Time least_computing(const FabricView& view) {
  Time least = kNever;
  for (const PortIndex port : view.host_ports()) {
    if (view.total(Metric::tx_bytes, port) == 0) continue;
    const PortIndex first = view.ports_of(view.port(port).device).front();
    const auto nanoseconds = static_cast<double>(view.total(Metric::step_compute, first));
    least = std::min(least, bounded_time(nanoseconds * (1_ns).real()));
  }
  return least == kNever ? Time{} : least;
}

std::int64_t host_packets(const FabricView& view) {
  std::int64_t packets = 0;
  for (const PortIndex port : view.host_ports()) packets += view.total(Metric::tx_packets, port);
  return packets;
}

std::string resends_text(const FabricView& view) {
  const auto nics = std::ranges::count_if(
      view.telemetry[Metric::retransmits].ports(),
      [&](PortIndex port) { return view.total(Metric::retransmits, port) > 0; });
  if (nics == 0) return "";
  return fmt::format("{} resent {}", count_of(nics, "NIC"),
                     count_of(view.total(Metric::retransmits), "packet"));
}

}  // namespace weft
