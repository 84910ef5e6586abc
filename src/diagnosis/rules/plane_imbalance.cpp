// plane-imbalance: one plane has most of the congestion, or carries much less than its share.
#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

/// NICs that keep each connection on one plane load the planes unevenly by chance.
bool nics_spread_evenly(const FabricView& view) {
  std::int64_t spreading = 0;
  std::int64_t sending = 0;
  for (DeviceIndex host = 0; host < view.telemetry.devices.size(); ++host) {
    if (!view.telemetry.devices[host].is_host()) continue;
    std::vector<double> sent;
    for (const PortIndex port : view.ports_of(host)) {
      sent.push_back(static_cast<double>(view.total(Metric::tx_bytes, port)));
    }
    std::ranges::sort(sent, std::greater());
    if (sent.size() < 2 || sent[0] == 0) continue;
    ++sending;
    spreading += sent[1] > sent[0] / 8 ? 1 : 0;
  }
  return spreading * 10 >= sending * 9;
}

}  // namespace

void find_plane_imbalance(Inquiry& inquiry) {
  constexpr double kSignalShare = 0.01;
  constexpr std::int64_t kFewestPackets = 1000;
  const FabricView& view = inquiry.view;
  std::vector<PlaneLoad> loads = plane_loads(view);
  if (loads.empty() || inquiry.has(Standing::plane_down)) return;
  const auto [idlest, busiest] = std::ranges::minmax(loads, {}, &PlaneLoad::bytes);
  constexpr Bytes kLeastWithoutPackets = 4_MB;
  if (view.knows(Metric::tx_packets) ? busiest.packets < kFewestPackets
                                     : Bytes(busiest.bytes) < kLeastWithoutPackets) {
    return;
  }
  std::ranges::stable_sort(loads, std::greater(), &PlaneLoad::signals);
  const PlaneLoad& hottest = loads[0];
  const std::string spread =
      fmt::format("plane {} carried {}, and plane {} {}", idlest.plane,
                  rounded(Bytes(idlest.bytes)), busiest.plane, rounded(Bytes(busiest.bytes)));
  const bool is_hashed = view.setting("nic.plane_balancing") == "hash";
  const double evenness = share_of(idlest.bytes, busiest.bytes);
  Finding finding{
      "plane-imbalance",
      {},
      hottest.congested_since,
      {},
      inquiry.has(Standing::switch_down, Standing::costly_maintenance)
          ? "Repair what is broken in that plane first."
          : "Let the NICs balance each packet by the planes' congestion, and check that "
            "all planes have the same capacity and traffic."};
  int plane = hottest.plane;
  if (hottest.signals > loads[1].signals * 4 &&
      share_of(hottest.signals, hottest.packets) > kSignalShare) {
    finding.evidence = {
        fmt::format("plane {} has {} marks, trims, drops and pauses, and no other more than {}",
                    plane, with_commas(hottest.signals), with_commas(loads[1].signals)),
        spread};
  } else if (evenness < 0.75 && (is_hashed || nics_spread_evenly(view))) {
    plane = is_hashed ? busiest.plane : idlest.plane;
    finding.evidence = {spread};
  } else {
    return;
  }
  finding.where = {fmt::format("plane{}", plane)};
  inquiry.add(Standing::plane_imbalance, 0, std::move(finding));
}

}  // namespace weft
