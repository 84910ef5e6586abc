#include "workload/nccl/tuner.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "workload/nccl/costs.hpp"
#include "workload/nccl/protocols.hpp"

namespace weft {
namespace {

/// What a GPU's threads can move, in GB/s. A pair is for two servers, and for more.
struct GpuCeilings {
  double ll_in_one_server;
  // These three are for each searched channel.
  double ll128_ring;
  std::array<double, 2> ll128_tree;
  std::array<double, 2> any_tree;
  std::array<double, 2> nvls_tree;
  double nvls_share;    ///< of NVLink's rate
  double nvls_channel;  ///< the fastest that the search tries
};
constexpr GpuCeilings kAmpere{87.7, 20, {20, 20}, {23.6, 17.8}, {}, 0, 0};
constexpr GpuCeilings kHopper{141, 36.7, {36.7, 29}, {41.4, 36}, {57.7, 45.5}, 0.85, 60};
/// NCCL's table has Blackwell's trees below Hopper's, but published runs fill the NICs.
constexpr GpuCeilings kBlackwell{282, 40, {42, 29}, {42.8, 48}, {96, 80}, 0.74, 90};
/// Between servers LL passes through the CPU's memory. These are for Intel's.
constexpr std::array<double, 2> kLlAcrossServers{39, 20.4};

const GpuCeilings& gpu_of(const Servers& servers) {
  const Generation generation = generation_of(servers);
  if (generation == Generation::ampere) return kAmpere;
  return generation == Generation::blackwell ? kBlackwell : kHopper;
}

double picoseconds(Bytes size, Rate rate) { return size.real() * 8 / rate.real() * (1_s).real(); }

Rate gigabytes_a_second(double count) { return (8_Gbps).scaled(count); }

/// The share of its bandwidth that NCCL expects a tree to reach, for its pipeline is slow to fill.
double tree_share(Protocol protocol, Bytes size) {
  // In tenths, for each doubling of the size from 64 B to 256 MiB.
  constexpr std::array<std::array<int, 23>, 3> kTenths{{
      {10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10},
      {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10},
      {9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9},
  }};
  const auto& tenths = kTenths.at(static_cast<std::size_t>(protocol));
  const auto doublings =
      static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(size.count() / 128)));
  return doublings < tenths.size() ? tenths.at(doublings) / 10.0 : 1;
}

}  // namespace

std::string_view unmet_need(Algorithm algorithm, const Layout& layout, const CollectiveSpec& spec) {
  const bool is_all_reduce = spec.operation == Operation::all_reduce;
  const bool is_half =
      spec.operation == Operation::all_gather || spec.operation == Operation::reduce_scatter;
  const bool is_local = layout.servers() == 1;
  if (algorithm == Algorithm::ring) return "";
  if (algorithm == Algorithm::pat) {
    return is_half && layout.most_gpus() == 1
               ? ""
               : "an all-gather or a reduce-scatter with one rank in each server";
  }
  if (algorithm == Algorithm::nvls) {
    return (is_all_reduce || is_half) && is_local && spec.ranks > 2
               ? ""
               : "three or more ranks that all share NVLink";
  }
  if (!is_all_reduce) return "an all-reduce";
  if (algorithm == Algorithm::nvls_tree && (is_local || layout.least_gpus() <= 2)) {
    return "two or more servers, with three or more ranks in each";
  }
  return algorithm == Algorithm::sharp && is_local ? "ranks in two or more servers" : "";
}

/// NCCL's search finds a channel for each NIC, and splits fast ones in two. Each then runs twice.
std::int64_t Tuner::searched_channels() const {
  const bool are_many = layout_.least_gpus() > 4 && settings_.nic_rate <= 400_Gbps &&
                        &gpu_of(settings_.servers) != &kAmpere;
  return std::int64_t{layout_.least_gpus()} * (settings_.nic_rate > 200_Gbps && !are_many ? 2 : 1);
}

Rate Tuner::bandwidth(Algorithm algorithm, Protocol protocol) const {
  const GpuCeilings& gpu = gpu_of(settings_.servers);
  const bool is_tree = algorithm == Algorithm::tree;
  const bool is_local = layout_.servers() == 1;
  const std::size_t span = layout_.servers() > 2 ? 1 : 0;
  const auto within = [&](Rate rate, double ceiling) {
    return is_local ? rate : std::min(rate, gigabytes_a_second(ceiling) * searched_channels());
  };

  Rate bus = settings_.servers.nvlink_rate;
  // A tree of two servers crosses the network half as often as a ring.
  if (!is_local) bus = std::min(bus, nics() * (is_tree && span == 0 ? 2 : 1));
  if (algorithm == Algorithm::pat) return bus.scaled(0.75);
  if (is_tree) bus = within(bus.scaled(0.92), gpu.any_tree.at(span));

  if (protocol == Protocol::simple) return bus;
  if (protocol == Protocol::ll) {
    return std::min(
        bus.scaled(is_tree ? 1 / 3.8 : 0.5),
        gigabytes_a_second(is_local ? gpu.ll_in_one_server : kLlAcrossServers.at(span)));
  }
  if (!is_tree) return within(bus.scaled(0.92), gpu.ll128_ring);
  return within(bus.scaled(is_local ? 7.0 / 9 : 120.0 / 128), gpu.ll128_tree.at(span));
}

double Tuner::estimate_in_switches(Algorithm algorithm) const {
  const GpuCeilings& gpu = gpu_of(settings_.servers);
  const double gpus = layout_.least_gpus();
  const Bytes on_bus = spec_.size.scaled(spec_.bus_factor());
  const double others = (gpus - 1) / gpus;
  const Rate heads = std::min(settings_.servers.nvlink_rate.scaled(gpus / (gpus + 1)),
                              gigabytes_a_second(gpu.nvls_channel * gpus));
  const Rate nvls = heads.scaled(gpu.nvls_share * others *
                                 (spec_.operation == Operation::all_reduce ? 2 : others));
  if (algorithm == Algorithm::nvls) return (25_us).real() + picoseconds(on_bus, nvls);
  if (algorithm == Algorithm::sharp) {
    const Rate inside = has_nvls(layout_, settings_) ? nvls : settings_.servers.nvlink_rate;
    return (38400_ns + 800_ns * (layout_.least_gpus() - 1)).real() +
           std::max(picoseconds(spec_.size, nics().scaled(0.85)),
                    picoseconds(spec_.size.scaled(2 * others), inside));
  }
  const std::size_t span = layout_.servers() > 2 ? 1 : 0;
  const Rate bus = std::min(
      {nvls, nics() * (span == 0 ? 2 : 1), gigabytes_a_second(gpu.nvls_tree.at(span) * gpus)});
  return (25_us + 41800_ns * (std::bit_width(layout_.servers()) - 1)).real() +
         picoseconds(on_bus, bus);
}

double Tuner::estimate(Algorithm algorithm, Protocol protocol) const {
  if (algorithm >= Algorithm::nvls && algorithm != Algorithm::pat) {
    return estimate_in_switches(algorithm);
  }
  const Latencies& latency = facts_of(protocol).of(algorithm);
  const bool is_tree = algorithm == Algorithm::tree;
  const bool both_ways = spec_.operation == Operation::all_reduce;
  const std::int64_t servers = layout_.servers();
  const std::int64_t ranks = spec_.ranks;
  const std::int64_t levels = std::int64_t{std::bit_width(layout_.servers())} - 1;
  // With one GPU a server nothing hides a hop, so a ring is planned with a tree's.
  const Time network_hop =
      ranks == servers ? facts_of(protocol).of(Algorithm::tree).network_hop : latency.network_hop;
  const Time hops = network_hop * (is_tree ? levels : servers - 1) +
                    latency.nvlink_hop * (is_tree ? ranks / servers - 1 : ranks - servers);
  double waiting = (latency.base + hops * (both_ways ? 2 : 1)).real();
  const bool on_plateau = !is_tree && both_ways && protocol == Protocol::simple && servers > 1 &&
                          spec_.size >= 64_B * (2 * searched_channels() * ranks);
  if (on_plateau) waiting *= 1.4;
  if (algorithm == Algorithm::pat) waiting = (8_us + 4_us * levels + 2800_ns * ranks).real();
  const double passes = is_tree ? 2 / tree_share(protocol, spec_.size) : spec_.bus_factor();
  return waiting + picoseconds(spec_.size, bandwidth(algorithm, protocol)) * passes;
}

bool Tuner::allows(Algorithm algorithm) const {
  const auto suits = [this](Algorithm any) { return unmet_need(any, layout_, spec_).empty(); };
  if (settings_.algorithm && suits(*settings_.algorithm)) return algorithm == settings_.algorithm;
  if (algorithm == Algorithm::halving_doubling || !suits(algorithm)) return false;
  if (algorithm == Algorithm::sharp) return settings_.sharp;
  return settings_.nvls || (algorithm != Algorithm::nvls && algorithm != Algorithm::nvls_tree);
}

std::pair<Algorithm, Protocol> Tuner::choose() const {
  if (spec_.is_exchange()) {
    constexpr Bytes kMostForLl = 16_KiB;
    const Bytes message = spec_.is_in_pieces() ? spec_.size / spec_.ranks : spec_.size;
    return {Algorithm::ring,
            settings_.protocol.value_or(message <= kMostForLl ? Protocol::ll : Protocol::simple)};
  }
  if (allows(Algorithm::halving_doubling)) {
    return {Algorithm::halving_doubling, settings_.protocol.value_or(Protocol::simple)};
  }
  std::pair best(Algorithm::ring, Protocol::simple);
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < kAlgorithmNames.size(); ++index) {
    const auto algorithm = static_cast<Algorithm>(index);
    if (!allows(algorithm)) continue;
    for (const Protocol protocol : {Protocol::simple, Protocol::ll128, Protocol::ll}) {
      if (settings_.protocol.value_or(protocol) != protocol) continue;
      if (algorithm >= Algorithm::nvls && protocol != Protocol::simple) continue;
      const double time = estimate(algorithm, protocol);
      if (time < least) best = {algorithm, protocol};
      least = std::min(least, time);
    }
  }
  return best;
}

/// Enough to fill a NIC, unless the communicator's channels could then not serve all ranks at once.
std::int64_t Tuner::channels_to_one_peer() const {
  constexpr std::int64_t kPeersOnAChannel = 8;
  const auto power_of_two = [](std::int64_t count) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
  };
  const std::int64_t all = power_of_two(2 * searched_channels());
  if (layout_.servers() == 1) return all;
  std::int64_t each = power_of_two(divide_up(settings_.nic_rate.count(), kSendChannelRate.count()));
  while (each > 1 && each * divide_up(std::int64_t{spec_.ranks}, kPeersOnAChannel) > all) each /= 2;
  return each;
}

std::uint32_t Tuner::channels(Algorithm algorithm) const {
  // Every GPU heads a share, in each of the two trees if there are any.
  if (algorithm == Algorithm::nvls || algorithm == Algorithm::sharp) return layout_.least_gpus();
  if (algorithm == Algorithm::nvls_tree) return 2 * layout_.least_gpus();
  constexpr std::int64_t kMostChannels = 64;
  std::int64_t most = 2 * std::int64_t{layout_.least_gpus()};
  Bytes shared = spec_.size;
  if (spec_.operation == Operation::send_receive) {
    most = channels_to_one_peer();
  } else if (spec_.is_exchange()) {
    most = 2;
    shared = spec_.size / spec_.ranks;
  }
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(
      shared.count() / kLeastPerChannel.count(), 1, std::min(most, kMostChannels)));
}

}  // namespace weft
