// The transport `mrc`: its keys, and the parts that it is made of.
#include "packet/nic/algorithms.hpp"
#include "packet/nic/spray/sprays.hpp"
#include "packet/nic/transport/mrc_sender.hpp"
#include "packet/nic/transport/sack.hpp"
#include "packet/nic/transport/selective_receiver.hpp"

namespace weft {
namespace {

// What follows the BTH in each kind of packet.
constexpr Bytes kDataHeaders = 20_B;
constexpr Bytes kSackHeaders = 36_B;
constexpr Bytes kNackHeader = 20_B;
constexpr Bytes kProbeHeader = 16_B;

auto spray_maker(const Value& keys) {
  const RetestPolicy retest{keys["probe_period"].time(),
                            static_cast<int>(keys["probes_to_restore"].integer())};
  return [retest, kind = keys["spray"].text(), values = keys["entropies"].integer()](
             Seed seed, std::size_t planes) {
    const EntropyCycle cycle(
        seed, static_cast<std::uint32_t>(divide_up(values, static_cast<std::int64_t>(planes))));
    if (kind == "oblivious") return oblivious_spray(cycle);
    return kind == "states" ? stateful_spray(cycle, retest)
                            : recycling_spray(cycle, kind == "mixed");
  };
}

MrcSettings read_mrc_settings(const Value& keys) {
  const Value& window = keys["psn_window"];
  const Value& rtts = keys["loss_rtts"];
  return {.follows_htsim = keys["variant"].text() == "htsim",
          .psn_window = window.if_is<std::int64_t>(),
          .loss_rtts = rtts.if_is<double>(),
          .detects_loss_early = rtts.is<double>() || rtts.text() == "auto",
          .linear_retries = keys["linear_retries"].integer()};
}

Transport configure_mrc(const Value& keys) {
  const MrcSettings settings = read_mrc_settings(keys);
  const SackPolicy sacks{
      .span = settings.psn_window.value_or(kSackOffsets),
      .every = keys["sack_every"].bytes(),
      .nack_shorter_by = settings.follows_htsim ? 0_B : kSackHeaders - kNackHeader};
  Transport transport{
      .make_sender =
          [settings](const RetryPolicy& policy, const RoundTrip& trip) {
            return std::make_unique<MrcSender>(policy, trip, settings);
          },
      .make_receiver = [sacks] { return std::make_unique<SelectiveReceiver>(sacks); },
      .feedback = Transport::Feedback::selective,
      .takes_any_order = true,
      .default_timeout = 131'072_ns,
      .default_control = "nscc",
      .make_spray = spray_maker(keys)};
  if (!settings.follows_htsim) {
    transport.ack_beyond_header = kSackHeaders - kDataHeaders;
    transport.probe_beyond_header = kProbeHeader - kDataHeaders;
  }
  return transport;
}

}  // namespace

void add_mrc(Catalog& catalog) {
  catalog.transports.add(
      {"mrc",
       "Multipath Reliable Connection: it sprays by entropy values, and resends only what is lost. "
       "Its timeout follows the path",
       {param::word("variant", "ocp", {"ocp", "htsim"},
                    "Whose sizes of replies it has, and whose rules for an `auto` timeout and "
                    "`psn_window`: the MRC specification's, or htsim's"),
        param::word("spray", "states", {"states", "reps", "mixed", "oblivious"},
                    "How it picks a value: by MRC's states; by recycling unmarked ones; the same "
                    "with penalties for the others; or blindly"),
        param::integer("entropies", "256",
                       "Entropy values for each connection, shared out among its planes")
            .range(1, 16384),
        param::time("probe_period", "1ms", "Under `states`, how often a retired value is probed")
            .range(1_us, 3600_s),
        param::integer("probes_to_restore", "3",
                       "Under `states`, answers in a row that bring it back")
            .range(1, 100),
        param::integer("psn_window", "auto",
                       "How many packets from the first gap on the receiver tracks, and the sender "
                       "may send. MRC has multiples of 128 up to 32,640. `auto` is at least 1,024, "
                       "and covers the repair of a loss")
            .range(1, 60'000)
            .or_word("auto"),
        param::size("sack_every", "16KiB",
                    "The receiver replies after this much without being asked"),
        param::number(
            "loss_rtts", "auto",
            "A packet is lost once one sent this many base RTTs later has arrived. `auto` "
            "is 2, or more where queues can delay it longer. `off` waits the timeout")
            .range(0, 1e4)
            .or_word("auto")
            .or_word("off"),
        param::integer("linear_retries", "7",
                       "Retries before the timeout starts to double. MRC allows 7 at most")
            .range(0, 1e6)
            .source("the MRC specification")}},
      configure_mrc);
}

}  // namespace weft
