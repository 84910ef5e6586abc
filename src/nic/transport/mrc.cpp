#include "nic/algorithms.hpp"
#include "nic/spray/sprays.hpp"
#include "nic/transport/selective_receiver.hpp"
#include "nic/transport/selective_sender.hpp"

namespace weft {
namespace {

struct MrcSettings {
  std::int64_t psn_window = 0;
  std::optional<double> loss_rtts;
  std::int64_t linear_retries = 0;
};

class MrcSender final : public SelectiveSender {
 public:
  MrcSender(const RetryPolicy& policy, Time base_rtt, const MrcSettings& settings)
      : SelectiveSender(policy, settings.psn_window),
        allowance_(settings.loss_rtts ? base_rtt.scaled(*settings.loss_rtts) : policy.timeout),
        linear_retries_(settings.linear_retries) {}

 private:
  Time reordering_allowance() const override { return allowance_; }

  Time timeout(std::int64_t earlier) const override {
    constexpr Time kLongest = 1024_ns * (1 << 24);
    return doubled(policy_.timeout, earlier - linear_retries_, kLongest);
  }

  Time allowance_;
  std::int64_t linear_retries_;
};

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

Transport configure_mrc(const Value& keys) {
  const MrcSettings settings{
      keys["psn_window"].integer(),
      keys["loss_rtts"].is<double>() ? std::optional(keys["loss_rtts"].number()) : std::nullopt,
      keys["linear_retries"].integer()};
  const SackPolicy sacks{settings.psn_window, keys["sack_every"].bytes()};
  return {.make_sender =
              [settings](const RetryPolicy& policy, const RoundTrip& trip) {
                return std::make_unique<MrcSender>(policy, trip.time, settings);
              },
          .make_receiver = [sacks] { return std::make_unique<SelectiveReceiver>(sacks); },
          .feedback = Transport::Feedback::selective,
          .takes_any_order = true,
          .default_timeout = 131_us,
          .default_control = "nscc",
          .make_spray = spray_maker(keys)};
}

}  // namespace

void add_mrc(Catalog& catalog) {
  catalog.transports.add(
      {"mrc",
       "Multipath Reliable Connection: it sprays by entropy values, and resends only what is lost. "
       "Its timeout is 131us",
       {param::word("spray", "states", {"states", "reps", "mixed", "oblivious"},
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
        param::integer(
            "psn_window", "1024",
            "How many packets from the first gap on the receiver tracks, and the sender may send")
            .range(1, 60'000),
        param::size("sack_every", "16KiB",
                    "The receiver replies after this much without being asked"),
        param::number("loss_rtts", "2",
                      "A packet is lost once one sent this many base RTTs later has arrived. `off` "
                      "waits the timeout")
            .range(0, 1e4)
            .or_word("off"),
        param::integer("linear_retries", "7", "Retries before the timeout starts to double")
            .range(0, 1e6)
            .source("the MRC specification")}},
      configure_mrc);
}

}  // namespace weft
