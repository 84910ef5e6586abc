// reordering: NICs see gaps and resend, though the fabric loses nothing.
#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {

void find_reordering(Inquiry& inquiry) {
  constexpr double kCostlyShare = 0.01;
  constexpr std::size_t kNamed = 8;
  const FabricView& view = inquiry.view;
  if (!view.knows_cabling() || inquiry.has(Standing::deadlock, Standing::link_down)) return;
  // To know that nothing was lost takes the drops of every switch.
  for (PortIndex port = 0; view.telemetry.is_real && port < view.port_count(); ++port) {
    if (!view.device_of(port).is_host() && !view.knows(Metric::tx_discards, port)) return;
  }
  const std::int64_t lost = view.total(Metric::tx_discards) + view.total(Metric::rx_discards) +
                            view.total(Metric::trimmed) + view.total(Metric::crc_errors);
  const std::int64_t naks = view.total(Metric::sequence_naks);
  const double resent = share_of(view.total(Metric::retransmits), host_packets(view));
  if (resent < kCostlyShare || naks <= lost * 2 || view.total(Metric::out_of_sequence) == 0) return;

  std::vector<PortIndex> receivers = view.telemetry[Metric::out_of_sequence].ports();
  std::ranges::stable_sort(receivers, std::greater(), [&](PortIndex port) {
    return std::pair(view.total(Metric::sequence_naks, port) > 0,
                     view.total(Metric::out_of_sequence, port));
  });
  Finding finding{
      "reordering",
      {},
      view.onset(Metric::sequence_naks),
      {fmt::format("{} arrived out of sequence and drew {}, while the fabric lost {}",
                   count_of(view.total(Metric::out_of_sequence), "packet"), count_of(naks, "NAK"),
                   lost == 0 ? "none" : "only " + with_commas(lost)),
       fmt::format("{}, {} of all that were sent", resends_text(view), as_percent(resent))},
      "Spray packets only towards NICs that place them in any order. Keep the others' "
      "flows on one path, by a hash or by flowlets with a longer gap."};
  receivers.resize(std::min(receivers.size(), kNamed));
  for (const PortIndex port : receivers) finding.where.push_back(view.device_of(port).name);
  if (!view.setting("switch.routing").empty()) {
    finding.evidence.push_back(fmt::format("routing is {}, and the transport {}",
                                           view.setting("switch.routing"),
                                           view.setting("nic.transport")));
  }
  // Reordering that a repair set off is that repair's symptom.
  inquiry.add(inquiry.impaired_links.empty() ? Standing::reordering : Standing::symptom, resent,
              std::move(finding));
}

}  // namespace weft
