// The congestion control `hpcc`, in the NIC and in the switches.
#include "packet/nic/algorithms.hpp"
#include "packet/nic/cc/path_scaling.hpp"
#include "wire/header_bytes.hpp"

namespace weft {
namespace {

constexpr PublishedRate kHpccStep{"additive_step", 40_Mbps, 100_Gbps};
constexpr PublishedRate kHpccMinRate{"min_rate", 1_Gbps, 100_Gbps};

struct HpccSettings {
  double eta = 1;
  std::int64_t max_stage = 0;
  ScaledRate additive_step;
  ScaledRate min_rate;
  bool per_ack = true;
};

struct HopRecord {
  Time at;
  Bytes sent;
  Bytes queue;
  Rate rate;
  std::uint64_t port = 0;  ///< with its switch
};

class HopRecorder final : public SwitchHook {
 public:
  void on_depart(Packet& packet, PortId port, SwitchView& view) override {
    append_record(*view.header(packet),
                  HopRecord{view.now(), view.sent(port), view.lane_queue(port, packet.lane),
                            view.rate(port), std::uint64_t{view.id()} << 16 | port});
  }
};

/// Li et al., SIGCOMM 2019: steers the busiest hop's load to eta, from every switch's records.
class Hpcc final : public CongestionControl {
 public:
  Hpcc(const PathFacts& path, const HpccSettings& settings)
      : CongestionControl(path),
        settings_(settings),
        rtt_(path.fabric.longest_rtt),
        reference_(path.line_rate) {
    set_window(bytes_in(rtt_, rate()));
  }

  void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
    packet.set(Packet::kHooked);
    keep_acks_coming(packet, window(), path().frame);
  }

  void on_ack(const Ack& ack) override {
    if (!measure(ack.header)) return;
    const bool multiplies = load_ >= settings_.eta || stage_ >= settings_.max_stage;
    const Rate base =
        multiplies ? reference_.scaled(std::min(settings_.eta / load_, 1e3)) : reference_;
    if (!ack.ends_round && !settings_.per_ack) return;
    set_rate(std::max(base + settings_.additive_step.on(path()), settings_.min_rate.on(path())));
    set_window(bytes_in(rtt_, rate()));
    if (!ack.ends_round) return;
    reference_ = rate();
    stage_ = multiplies ? 0 : stage_ + 1;
  }

 private:
  /// False if no hop can be compared with the last ACK's, as at first or on another path.
  bool measure(std::span<const std::byte> header) {
    const std::size_t hops = count_records<HopRecord>(header);
    const bool comparable = hops == previous_.size();
    previous_.resize(hops);
    double highest = -1;
    Time span;
    for (std::size_t hop = 0; hop < hops; ++hop) {
      const auto record = read_record<HopRecord>(header, hop);
      const HopRecord before = std::exchange(previous_[hop], record);
      if (!comparable || record.port != before.port || record.at <= before.at ||
          record.sent < before.sent) {
        continue;
      }
      const double load = rate_of(record.sent - before.sent, record.at - before.at) / record.rate +
                          wire_time(std::min(record.queue, before.queue), record.rate) / rtt_;
      if (load > highest) span = std::min(record.at - before.at, rtt_);
      highest = std::max(highest, load);
    }
    if (highest >= 0) load_ += span / rtt_ * (highest - load_);
    return highest >= 0;
  }

  const HpccSettings& settings_;
  Time rtt_;
  Rate reference_;
  double load_ = 1;
  std::int64_t stage_ = 0;
  std::vector<HopRecord> previous_;
};

CongestionScheme configure_hpcc(const Value& keys) {
  return {.make = make_with<Hpcc>(HpccSettings{
              keys["eta"].number(), keys["max_stage"].integer(), ScaledRate(kHpccStep, keys),
              ScaledRate(kHpccMinRate, keys), keys["per_ack"].boolean()}),
          .reads_acks = true,
          .header = keys["record_bytes"].bytes(),
          .make_switch_hook = [](const FabricFacts&) { return std::make_unique<HopRecorder>(); }};
}

}  // namespace

void add_hpcc(Catalog& catalog) {
  constexpr const char* kPresets = "the HPCC simulator's presets for 100G";
  catalog.controls.add(
      {"hpcc",
       "HPCC: every switch adds a record to every packet",
       {param::number("eta", "0.95", "The load that it aims for").range(0.01, 10).source(kPresets),
        param::integer("max_stage", "0", "Additive rounds before a multiplicative increase")
            .range(0, 1e6)
            .source(kPresets),
        kHpccStep.param("Added at every update").range(0_Mbps, 100'000_Gbps).source(kPresets),
        kHpccMinRate.param("The lowest rate").source(kPresets),
        param::boolean("per_ack", "true", "It reacts to every ACK, and not only once a round"),
        param::size("record_bytes", "42B", "What the records add to every packet, beside `header`")
            .range(0_B, 1_KB)
            .source(kPresets)}},
      configure_hpcc);
}

}  // namespace weft
