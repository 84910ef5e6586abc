// The six questions that an operator asks of a slow job.
#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

Answer cannot_tell(const std::string& missing, Answer::Kind kind = Answer::Kind::no_data) {
  return {kind, "Cannot tell: " + missing + '.'};
}
Answer answer_yes(const std::string& why) { return {Answer::Kind::seen, "Yes: " + why + '.'}; }
Answer answer_no(const std::string& why) {
  return {Answer::Kind::nothing_seen, "No: " + why + '.'};
}

/// A counter's count over the whole record, and when it began.
std::string counted_since(const FabricView& view, Metric metric, const std::string& noun) {
  const std::string count = count_of(view.total(metric), noun);
  return view.samples() <= 2 ? count
                             : fmt::format("{} from {}", count, view.date(view.onset(metric)));
}

using Counted = std::vector<std::pair<Metric, const char*>>;

/// Whether these counters rose. One snapshot can only show that they never have.
Answer did_rise(const FabricView& view, const Counted& counters, const std::string& sources) {
  std::vector<std::string> risen;
  std::vector<std::string> still;
  for (const auto& [metric, noun] : counters) {
    if (view.total(metric) > 0) {
      risen.push_back(counted_since(view, metric, noun));
    } else if (view.knows(metric)) {
      still.push_back(std::string(noun) + 's');
    }
  }
  if (risen.empty() && still.empty()) return cannot_tell("that needs " + sources);
  if (risen.empty()) return answer_no(fmt::format("{} stayed at 0", listing(still)));
  if (!view.is_snapshot()) return answer_yes(listing(risen));
  return cannot_tell(fmt::format("one snapshot shows {} since the counters were cleared, but not "
                                 "when; add a second",
                                 listing(risen)),
                     Answer::Kind::needs_second_snapshot);
}

Answer steady_ranks(const Inquiry& inquiry) {
  const Telemetry& telemetry = inquiry.view.telemetry;
  const auto took = [](const CollectiveRecord& record) { return record.end - record.start; };
  const Collective longest =
      std::ranges::max(inquiry.collectives, {}, [&](Collective all) { return took(all.front()); });
  const auto [fastest, slowest] = std::ranges::minmax(longest, {}, took);
  const std::string figures =
      fmt::format("{} of {} in {} took {} on {} and {} on {}", fastest.operation,
                  rounded(fastest.size), telemetry.communicators[fastest.communicator].name,
                  rounded(took(fastest)), telemetry.devices[fastest.host].name,
                  rounded(took(slowest)), telemetry.devices[slowest.host].name);
  if (longest.size() == 1) {
    return cannot_tell(
        "there are records of one rank only, whose pace is steady; add the others' logs");
  }
  if (took(slowest) > took(fastest).scaled(1.25)) {
    return {Answer::Kind::seen,
            fmt::format("The ranks differ, though none has slowed down: {}.", figures)};
  }
  return {Answer::Kind::nothing_seen,
          fmt::format("No rank has slowed down or stands out: {}.", figures)};
}

Answer which_ranks(const Inquiry& inquiry) {
  if (inquiry.collectives.empty()) {
    return cannot_tell("there is no NCCL Inspector record of a finished collective");
  }
  std::vector<std::string> late;
  for (const Suspect& suspect : inquiry.suspects) {
    if (suspect.standing == Standing::slow_host) late.push_back(suspect.finding.where.front());
  }
  if (!late.empty()) {
    return {Answer::Kind::seen, fmt::format("A subset: the others wait for {}.", listing(late))};
  }
  if (inquiry.slowdowns.empty()) return steady_ranks(inquiry);
  const CollectiveSlowdown& worst = inquiry.slowdowns.front();
  std::string who = fmt::format("A subset, {} of {} ranks ({})", worst.slow_hosts.size(),
                                worst.ranks, listing(worst.slow_hosts));
  if (worst.slow_hosts.size() == worst.ranks) who = fmt::format("Every rank ({})", worst.ranks);
  if (!worst.awaited_host.empty()) {
    who = fmt::format("A subset, as {} of {} ranks wait for {}", worst.slow_hosts.size(),
                      worst.ranks, worst.awaited_host);
  }
  return {Answer::Kind::seen, fmt::format("{}: {}. {} of these {} collectives {} slow{}.", who,
                                          describe(inquiry.view, worst), worst.slow, worst.all,
                                          worst.slow == 1 ? "was" : "were",
                                          worst.has_recovered ? ", and the last was not" : "")};
}

Answer retransmissions(const FabricView& view) {
  Answer reply = did_rise(view,
                          {{Metric::retransmits, "resent packet"},
                           {Metric::sequence_naks, "NAK"},
                           {Metric::ack_timeouts, "timeout"}},
                          "the NICs' hw_counters");
  if (reply.known() && view.total(Metric::retransmits) > 0) {
    const PortIndex most =
        std::ranges::max(view.telemetry[Metric::retransmits].ports(), {},
                         [&](PortIndex port) { return view.total(Metric::retransmits, port); });
    reply.text +=
        fmt::format(" {}, most of all {}.", resends_text(view), view.device_of(most).name);
  }
  return reply;
}

Answer bit_errors(const FabricView& view) {
  const bool knows_before = view.knows(Metric::fec_corrected_bits) || view.knows(fec_bin(1));
  const bool knows_after = view.knows(Metric::fec_uncorrectable) ||
                           view.knows(Metric::crc_errors) || view.knows(Metric::symbol_errors);
  if (!knows_before && !knows_after && !view.knows(Metric::rx_errors)) {
    return cannot_tell("that needs mlxlink, ethtool -S or the switches' FEC counters");
  }
  std::vector<std::string> failing;
  std::vector<std::string> degrading;
  std::vector<std::string> unexplained;
  std::int64_t errors = 0;
  double worst = 0;
  for (PortIndex port = 0; port < view.port_count(); ++port) {
    const OpticHealth health = optic_health(view, port);
    const std::int64_t own = errors_after_fec(view, port);
    worst = std::max(worst, health.worst);
    errors += own;
    if (unexplained_errors(view, port) > 0) unexplained.push_back(view.describe(port));
    if (own > 0) failing.push_back(view.describe(port));
    if (own == 0 && health.is_degrading()) degrading.push_back(view.describe(port));
  }
  Answer reply = failing.empty() && degrading.empty() ? answer_no("no port has post-FEC errors")
                                                      : Answer{Answer::Kind::seen, "Yes."};
  if (reply.kind != Answer::Kind::seen && !unexplained.empty()) {
    reply = cannot_tell(
        fmt::format("the receive errors at {} need the FCS or FEC counters to explain them",
                    listing(unexplained)));
  } else if (reply.kind != Answer::Kind::seen && !knows_after && !view.knows(Metric::rx_errors)) {
    reply = cannot_tell("no link is degrading, but the errors after FEC are not in the data");
  }
  std::string& text = reply.text;
  if (!failing.empty()) {
    text += fmt::format(" {} at {}{}.", count_of(errors, "post-FEC error"), listing(failing),
                        view.is_snapshot() ? ", since the counters were cleared" : "");
  }
  if (!degrading.empty()) text += fmt::format(" FEC still corrects all at {}.", listing(degrading));
  if (worst > 0) text += fmt::format(" The worst pre-FEC BER is {:.1e}.", worst);
  if (!knows_before) text += " The pre-FEC BER is not in the data; mlxlink shows it.";
  return reply;
}

Answer planes(const Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  for (const Suspect& suspect : inquiry.suspects) {
    if (suspect.finding.cause == "plane-imbalance") {
      return answer_yes(suspect.finding.evidence[0]);
    }
  }
  if (!view.knows_cabling()) {
    return cannot_tell("the data does not say which plane a port is in; --fabric does");
  }
  const std::vector<PlaneLoad> loads = plane_loads(view);
  if (loads.empty()) return answer_no("the fabric has one plane");
  const auto [least, most] = std::ranges::minmax(loads, {}, &PlaneLoad::bytes);
  if (view.telemetry.is_real && most.bytes == 0) {
    return cannot_tell("that needs the bytes that a host sent into each of its planes");
  }
  return answer_no(fmt::format("each of the {} planes carried {} to {}", loads.size(),
                               rounded(Bytes(least.bytes)), rounded(Bytes(most.bytes))));
}

Answer congestion_signals(const FabricView& view) {
  const bool sees_switches = view.knows(Metric::ecn_marked);
  const Metric pauses = view.total(Metric::rx_pause) > view.total(Metric::tx_pause)
                            ? Metric::rx_pause
                            : Metric::tx_pause;
  const Metric cnps = view.total(Metric::cnp_handled) > view.total(Metric::cnp_sent)
                          ? Metric::cnp_handled
                          : Metric::cnp_sent;
  Answer reply = did_rise(view,
                          {{sees_switches ? Metric::ecn_marked : Metric::ecn_received, "ECN mark"},
                           {cnps, "CNP"},
                           {pauses, "PFC pause"}},
                          "a RoCE NIC's hw_counters, ethtool -S or the switches' counters");
  if (view.total(Metric::xmit_wait) > 0) {
    const PortIndex most = std::ranges::max(view.telemetry[Metric::xmit_wait].ports(), {},
                                            [&](PortIndex port) { return view.held_time(port); });
    reply.text += fmt::format(" Ports waited for credits, {} for {}.", view.describe(most),
                              rounded(view.held_time(most)));
  }
  if (const std::int64_t ticks = view.total(Metric::xmit_wait_ticks); ticks > 0) {
    reply.text += fmt::format(" Ports waited to send for {}.", count_of(ticks, "tick"));
  }
  return reply;
}

Answer maintenance_events(const Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  if (!view.is_exact()) return cannot_tell("there is no maintenance log");
  for (const Suspect& suspect : inquiry.suspects) {
    if (suspect.finding.cause != "maintenance") continue;
    const std::string& event = suspect.finding.evidence[0];
    if (suspect.standing == Standing::costly_maintenance) return answer_yes(event);
    return answer_no(fmt::format("{}, but no slowdown began then", event));
  }
  for (const Event& event : view.telemetry.events) {
    if (event.what != Event::What::link_drained || !event.port) continue;
    return answer_no(fmt::format("the log has only the draining of a bad link, {} at {}",
                                 view.describe(*event.port), view.date(event.at)));
  }
  return answer_no("the maintenance log is empty");
}

}  // namespace

std::vector<Answer> answer_questions(const Inquiry& inquiry) {
  std::vector<Answer> answers;
  const auto ask = [&](const char* question, Answer reply) {
    answers.emplace_back(std::move(reply)).question = question;
  };
  ask("Is every rank slow, or a subset?", which_ranks(inquiry));
  ask("Did retransmissions rise?", retransmissions(inquiry.view));
  ask("Does any link show a rising pre-FEC BER, or post-FEC errors?", bit_errors(inquiry.view));
  ask("Is one plane more congested than the others?", planes(inquiry));
  ask("Are ECN marks, CNPs or PFC pauses rising?", congestion_signals(inquiry.view));
  ask("Does the onset line up with a maintenance event?", maintenance_events(inquiry));
  return answers;
}

}  // namespace weft
