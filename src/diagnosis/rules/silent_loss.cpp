// lossy-link without an error counter: one end sent more than the other received.
#include <map>

#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

/// One direction of a link. What is missing at a sample is lost, or still on its way.
class Crossing {
 public:
  Crossing(const FabricView& view, PortIndex sender)
      : view_(view), sender_(sender), receiver_(*view.port(sender).peer) {}

  std::int64_t missing(std::size_t sample) const {
    return view_.level(Metric::tx_packets, sender_, sample) -
           view_.level(Metric::rx_packets, receiver_, sample) -
           view_.level(Metric::crc_errors, receiver_, sample);
  }
  std::int64_t missing() const { return missing(view_.samples() - 1); }

  /// The first sample from which something is always missing.
  std::size_t first_short() const {
    std::size_t sample = view_.samples();
    while (sample > 1 && missing(sample - 1) > 0) --sample;
    return sample;
  }

  /// On a link that never rests something is always missing. The loss began when that grew.
  Time onset() const {
    constexpr std::int64_t kJitter = 2;
    const std::size_t first = first_short();
    const auto leaps = [&](std::size_t sample) {
      return missing(sample) - missing(sample - 1) > 4 * kJitter;
    };
    for (std::size_t sample = first; sample < view_.samples(); ++sample) {
      if (!exceeds_flight(sample)) continue;
      if (!leaps(sample)) break;
      while (sample > first && leaps(sample - 1)) --sample;
      return view_.start_of(sample);
    }
    const std::int64_t in_flight =
        std::max(missing(first), missing(std::min(first + 1, view_.samples() - 1)));
    for (std::size_t sample = first; in_flight > 2 * kJitter && sample < view_.samples();
         ++sample) {
      if (view_.step(Metric::tx_packets, sender_, sample) == 0) break;
      if (missing(sample) > in_flight + kJitter) {
        return view_.start_of(sample > first + 2 ? sample : first);
      }
    }
    return view_.start_of(first);
  }

  /// Whether more was ever missing than can have been on its way.
  bool is_proven() const {
    for (std::size_t sample = first_short(); sample < view_.samples(); ++sample) {
      const bool was_idle =
          view_.step(Metric::tx_packets, sender_, sample) == 0 && view_.length(sample) > flight();
      if (was_idle || exceeds_flight(sample)) return true;
    }
    return false;
  }

 private:
  static constexpr std::int64_t kTwoFrames = 19'000;
  /// Covers the pipelines at both ends, a deep-buffer switch's too.
  static constexpr Time kPipelines = 5_us;

  Time flight() const { return view_.port(sender_).delay + kPipelines; }

  /// The bytes of damaged frames are not counted anywhere, so they would pass for lost.
  bool exceeds_flight(std::size_t sample) const {
    const std::int64_t bytes = view_.level(Metric::tx_bytes, sender_, sample) -
                               view_.level(Metric::rx_bytes, receiver_, sample);
    return view_.level(Metric::crc_errors, receiver_, sample) == 0 &&
           view_.wire(sender_, bytes - kTwoFrames) > flight();
  }

  const FabricView& view_;
  PortIndex sender_;
  PortIndex receiver_;
};

/// The two ends of a real link are not read at once. A NIC's counters show loss, but not where.
void blame_paths(Inquiry& inquiry) {
  constexpr double kHarmlessShare = 1e-6;
  const FabricView& view = inquiry.view;
  for (const PortIndex port : view.host_ports()) {
    std::vector<std::string> counts;
    std::int64_t most = 0;
    Time since = kNever;
    for (const Metric metric : {Metric::sequence_naks, Metric::out_of_sequence,
                                Metric::ack_timeouts, Metric::retransmits}) {
      if (view.total(metric, port) == 0) continue;
      counts.push_back(
          fmt::format("{} {}", info(metric).name, with_commas(view.total(metric, port))));
      most = std::max(most, view.total(metric, port));
      since = std::min(since, view.onset(metric, port));
    }
    const std::int64_t packets =
        std::max(view.total(Metric::tx_packets, port), view.total(Metric::rx_packets, port));
    const bool is_rare =
        packets > 0 ? share_of(most, packets) < kHarmlessShare : view.is_snapshot();
    if (most == 0 || is_rare) continue;
    inquiry.add(Standing::symptom, static_cast<double>(most),
                {"lossy-link",
                 view.ends(port),
                 since,
                 {fmt::format("{} counted {}", view.describe(port), listing(counts)),
                  "packets are lost or reordered somewhere on its paths, not necessarily here"},
                 "Add the counters of the switches on its paths, to find the port that drops."});
  }
}

}  // namespace

void find_silent_loss(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  if (!view.is_exact()) return blame_paths(inquiry);
  if (view.is_snapshot() || !view.knows(Metric::rx_packets)) return;
  std::vector<PortIndex> short_senders;
  std::map<DeviceIndex, std::set<PortIndex>> short_links;
  for (const PortIndex port : view.telemetry[Metric::tx_packets].ports()) {
    if (!view.port(port).peer || inquiry.impaired_links.contains(view.link_of(port)) ||
        Crossing(view, port).missing() <= 0) {
      continue;
    }
    short_senders.push_back(port);
    short_links[view.port(port).device].insert(view.link_of(port));
    short_links[view.port(*view.port(port).peer).device].insert(view.link_of(port));
  }
  const std::string resends = resends_text(view);
  const bool resends_are_unexplained =
      !resends.empty() && inquiry.impaired_links.empty() &&
      view.total(Metric::tx_discards) + view.total(Metric::rx_discards) == 0;
  const std::size_t lasting = std::clamp<std::size_t>(view.samples() / 8, 2, 8);
  std::map<PortIndex, Suspect> links;
  for (const PortIndex port : short_senders) {
    const Crossing crossing(view, port);
    const PortIndex peer = *view.port(port).peer;
    // Traffic that is still under way shows on the next links too.
    const bool is_alone = short_links[view.port(port).device].size() == 1 &&
                          short_links[view.port(peer).device].size() == 1 &&
                          crossing.first_short() + lasting <= view.samples() &&
                          resends_are_unexplained;
    if (!is_alone && !crossing.is_proven()) continue;
    const Finding blank{"lossy-link",
                        view.ends(port),
                        kNever,
                        {},
                        "Drain or shut the link. No error counter shows the loss, so suspect the "
                        "switch ports as well as the cable."};
    Suspect& suspect =
        links.try_emplace(view.link_of(port), Suspect{Standing::losing_link, 0, blank})
            .first->second;
    suspect.weight += static_cast<double>(crossing.missing());
    suspect.finding.since = std::min(suspect.finding.since, crossing.onset());
    suspect.finding.evidence.push_back(fmt::format(
        "{} sent {}, of which {} never arrived", view.describe(port),
        count_of(view.total(Metric::tx_packets, port), "packet"), with_commas(crossing.missing())));
  }
  for (auto& [link, suspect] : links) {
    if (!resends.empty()) suspect.finding.evidence.push_back(resends);
    inquiry.suspects.push_back(std::move(suspect));
  }
}

}  // namespace weft
