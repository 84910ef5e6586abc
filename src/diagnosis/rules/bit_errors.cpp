// degrading-link while FEC corrects everything, and lossy-link once it does not.
#include <map>

#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

/// A counter that has run for months has a few damaged frames. NVIDIA tests cables to 1e-15.
bool are_many(const FabricView& view, PortIndex port, std::int64_t errors) {
  if (!view.is_snapshot() || view.total(Metric::fec_uncorrectable, port) > 0) return errors > 0;
  constexpr double kAllowedBer = 1e-14;
  // An idle link receives bits too, so its traffic is only the least that it can have received.
  constexpr std::int64_t kFewestByTraffic = 10;
  constexpr std::int64_t kFewestAlone = 100;
  const double line = BitErrors(view.telemetry, port).bits(0, 0);
  const double traffic = static_cast<double>(view.total(Metric::rx_bytes, port)) * 8;
  const std::int64_t fewest = line > 0 ? 1 : traffic > 0 ? kFewestByTraffic : kFewestAlone;
  return errors >= fewest && static_cast<double>(errors) > std::max(line, traffic) * kAllowedBer;
}

/// Such errors may be the link's fault or the sender's, so they are no reason to drain it yet.
void blame_refused_frames(Inquiry& inquiry, PortIndex port) {
  const FabricView& view = inquiry.view;
  const std::int64_t errors = unexplained_errors(view, port);
  if (errors == 0 || !are_many(view, port, errors)) return;
  inquiry.add(Standing::symptom, static_cast<double>(errors),
              {"lossy-link",
               view.ends(port),
               view.onset(Metric::rx_errors, port),
               {fmt::format("{} refused {}, which may have been damaged or merely over its MTU",
                            view.describe(port), count_of(errors, "frame"))},
               "Read the port's FCS and FEC counters before you drain it. If they stand still, "
               "compare the MTUs of both ends."});
}

struct BadLink {
  bool loses = false;
  std::int64_t frames = 0;
  double ber = 0;
  Time degrading_since = kNever;
  Time losing_since = kNever;
  std::vector<std::string> evidence;
};

void add_losses(const FabricView& view, PortIndex port, BadLink& link) {
  std::vector<std::string> counts;
  for (const auto& [metric, noun] : {std::pair(Metric::fec_uncorrectable, "uncorrectable codeword"),
                                     std::pair(Metric::symbol_errors, "symbol error"),
                                     std::pair(Metric::crc_errors, "damaged frame")}) {
    if (view.total(metric, port) == 0) continue;
    counts.push_back(count_of(view.total(metric, port), noun));
    link.losing_since = std::min(link.losing_since, view.onset(metric, port));
  }
  link.loses = true;
  link.frames += view.total(Metric::crc_errors, port);
  link.evidence.push_back(fmt::format("{} counted {}", view.describe(port), listing(counts)));
}

void add_health(const FabricView& view, PortIndex port, const OpticHealth& health, BadLink& link) {
  link.ber = std::max(link.ber, health.worst);
  link.degrading_since = std::min(link.degrading_since, health.since);
  std::vector<std::string> parts;
  if (health.worst > 0) {
    const bool rose = health.first > 0 && health.worst > health.first * 3;
    parts.push_back(fmt::format("a pre-FEC BER of {:.1e}{}", health.worst,
                                rose ? fmt::format(" (at first {:.0e})", health.first) : ""));
  }
  if (health.top_bin > 0) {
    parts.push_back(fmt::format("up to {} bad symbols in a codeword (FEC corrects {})",
                                health.top_bin, health.strength));
  }
  link.evidence.push_back(fmt::format("{} saw {}", view.describe(port), listing(parts)));
}

std::string optic_advice(const BadLink& link, bool drained) {
  constexpr double kCriticalBer = 1e-4;
  if (drained) return "The link is drained. Clean or replace its optics before it goes back.";
  if (link.loses) {
    return "Drain or shut the link now. Then clean its connectors, or replace its optics.";
  }
  return fmt::format("Nothing is lost yet. Drain the link {}, and clean or replace its optics.",
                     link.ber >= kCriticalBer ? "soon" : "at the next chance");
}

}  // namespace

void find_bit_errors(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  std::map<PortIndex, BadLink> links;
  for (PortIndex port = 0; port < view.port_count(); ++port) {
    if (are_many(view, port, errors_after_fec(view, port))) {
      add_losses(view, port, links[view.link_of(port)]);
    } else {
      blame_refused_frames(inquiry, port);
    }
    const OpticHealth health = optic_health(view, port);
    if (health.is_degrading()) add_health(view, port, health, links[view.link_of(port)]);
  }
  if (links.empty()) return;
  std::map<PortIndex, Time> drained;
  for (const Event& event : view.telemetry.events) {
    if (event.what == Event::What::link_drained && event.port) {
      drained.emplace(view.link_of(*event.port), event.at);
    }
  }
  const std::string resends = resends_text(view);
  for (auto& [port, link] : links) {
    if (link.frames > 0 && !resends.empty()) link.evidence.push_back(resends);
    if (drained.contains(port)) {
      link.evidence.push_back("it was drained at " + inquiry.view.date(drained[port]));
    }
    const bool hurts = link.loses && (link.frames > 0 || !view.is_exact());
    inquiry.add(hurts ? Standing::losing_link : Standing::failing_optic,
                static_cast<double>(link.frames) + link.ber,
                {link.loses ? "lossy-link" : "degrading-link", view.ends(port),
                 link.loses ? link.losing_since : link.degrading_since, std::move(link.evidence),
                 optic_advice(link, drained.contains(port))});
  }
}

}  // namespace weft
