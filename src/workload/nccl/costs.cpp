#include "workload/nccl/costs.hpp"

#include <algorithm>
#include <cmath>

#include "workload/nccl/protocols.hpp"

namespace weft {
namespace {

constexpr GpuCosts kAmpereCosts{1900_ns, 330_ns, 11500_ns, {0.975, 14_us}, {0.96, 28_us}, {}, 0.95};
constexpr GpuCosts kHopperCosts{0_ns, 0_ns, 7_us, {0.986, 5_us}, {0.95, 9_us}, {0.86, 11_us}, 0.98};
constexpr GpuCosts kBlackwellCosts{1000_ns,       640_ns,        10500_ns, {0.947, 8_us},
                                   {0.95, 17_us}, {0.76, 42_us}, 0.98};
/// No sweep was at hand, so these are a Hopper's, without NVLS.
constexpr GpuCosts kCdna3Costs{0_ns, 0_ns, 7_us, {0.9, 5_us}, {0.9, 9_us}, {}, 0.95};

/// NVLink that reaches past eight GPUs leaves the board.
constexpr std::uint32_t kGpusOnABoard = 8;
constexpr NvlinkUse kNvlsInARack{0.665, 120_us};
constexpr Time kRackLaunch = 18_us;
/// An NVLS tree's GPUs also serve the network.
constexpr double kNvlsTreeShare = 0.92;
/// The tuner's figures, less the hops that are simulated.
constexpr Time kNvlsLaunch = 22_us;
constexpr Time kSharpLaunch = 33_us;
constexpr Time kPatLaunch = 8_us;
/// Across servers, the launch grows with the square of the GPUs in each. This is for eight.
constexpr Time kNetworkLaunch = 6500_ns;
/// What the proxy thread adds to each network hop of LL128 and Simple, with eight GPUs a server.
constexpr Time kProxyHop = 12_us;
/// A ring moves in step and waits for the slowest of its proxies, so a short one loses less.
constexpr Time kProxyHopPerServer = 2_us;
constexpr Time kPerRemotePeer = 5_us;
constexpr double kExchangePace = 0.92;
/// What one GPU's sends reach between NVLink racks.
constexpr Rate kExchangeBetweenRacks = 195_Gbps;
constexpr double kSharpPace = 0.75;
/// A ring across servers fills more slowly, in proportion to its ranks up to this many.
constexpr double kSlowestRing = 128;
constexpr double kRingAcrossServers = 0.96;

Time on_nvlink(const Servers& servers, Bytes size) {
  return wire_time(std::max(size, 1_B), servers.nvlink_rate);
}

Time filling(const NvlinkUse& use, Time transfer) {
  return (1_ps).scaled(std::sqrt(use.fill.real() * transfer.real() / use.share));
}

/// The peers' set-up is hidden more and more as their data takes longer.
Time serving_peers(const Layout& layout, const CollectiveSpec& spec, Rate nic_rate) {
  if (spec.operation != Operation::all_to_all) return {};
  const std::int64_t peers = spec.ranks - layout.most_gpus();
  if (peers == 0) return {};
  const double sending = wire_time(spec.size / spec.ranks * peers, nic_rate).real();
  return (1_ps).scaled(std::hypot(sending, (kPerRemotePeer * peers).real()) - sending);
}

Time base_latency(Algorithm algorithm, Protocol protocol) {
  if (algorithm == Algorithm::sharp) return kSharpLaunch;
  if (algorithm == Algorithm::pat) return kPatLaunch;
  return algorithm >= Algorithm::nvls ? kNvlsLaunch : facts_of(protocol).of(algorithm).base;
}

/// The steps scatter to the heads and gather from them. Through a switch that reduces and
/// multicasts, an all-reduce moves each buffer once, and each head's share once more.
void add_nvls(const Layout& layout, const CollectiveSpec& spec, const Servers& servers,
              Overheads& overheads) {
  const double gpus = layout.least_gpus();
  const bool is_rack = layout.least_gpus() > kGpusOnABoard;
  NvlinkUse use = is_rack ? kNvlsInARack : costs_of(servers).nvls;
  if (layout.servers() > 1) use.share *= kNvlsTreeShare;
  const bool both_ways = spec.operation == Operation::all_reduce;
  const double moved = both_ways ? (gpus + 1) / gpus : 1;
  overheads.nvlink_load = moved / ((both_ways ? 2 : 1) * (gpus - 1) / gpus) / use.share;
  overheads.launch +=
      filling(use, on_nvlink(servers, spec.size.scaled(moved))) + (is_rack ? kRackLaunch : Time{});
}

}  // namespace

Generation generation_of(const Servers& servers) {
  if (servers.gpu != nullptr) return servers.gpu->generation;
  if (servers.nvlink_rate < 2400_Gbps) return Generation::ampere;
  return servers.nvlink_rate < 4400_Gbps ? Generation::hopper : Generation::blackwell;
}

const GpuCosts& costs_of(const Servers& servers) {
  static constexpr std::array kAll = {kAmpereCosts, kHopperCosts, kBlackwellCosts, kCdna3Costs};
  return kAll.at(static_cast<std::size_t>(generation_of(servers)));
}

Overheads overheads_of(const Layout& layout, const CollectiveSpec& spec,
                       const CollectiveSettings& settings, Algorithm algorithm, Protocol protocol) {
  const GpuCosts& gpu = costs_of(settings.servers);
  // LL's hops round a ring stand for the bare hardware, which is simulated. The rest is software.
  const Latencies& bare = facts_of(Protocol::ll).ring;
  const Latencies& planned = facts_of(protocol).of(algorithm);
  Overheads overheads{base_latency(algorithm, protocol) + gpu.launch,
                      planned.nvlink_hop - bare.nvlink_hop + gpu.nvlink_hop,
                      planned.network_hop - bare.network_hop, 1, gpu.pace};
  NvlinkUse use = gpu.ring;
  const double gpus = layout.least_gpus();
  const bool is_local = layout.servers() == 1;
  if (spec.is_exchange()) {
    use = gpu.exchange;
    overheads = {gpu.exchange_launch + serving_peers(layout, spec, settings.nic_rate),
                 {},
                 overheads.network_delay,
                 1,
                 kExchangePace};
    if (layout.least_gpus() > kGpusOnABoard) {
      overheads.launch += kRackLaunch;
      overheads.pace = std::min(overheads.pace, kExchangeBetweenRacks / settings.nic_rate);
    }
  } else if (!is_local) {
    overheads.launch += kNetworkLaunch.scaled(gpus * gpus / (kGpusOnABoard * kGpusOnABoard));
    if (protocol != Protocol::ll) {
      const Time hop = algorithm == Algorithm::ring
                           ? std::min(kProxyHop, kProxyHopPerServer * layout.servers())
                           : kProxyHop;
      overheads.network_delay += hop.scaled(std::min((gpus - 1) / (kGpusOnABoard - 1), 1.0));
    }
    use = {use.share * kRingAcrossServers,
           use.fill.scaled(std::min<double>(spec.ranks, kSlowestRing) / 2)};
  }
  if (algorithm >= Algorithm::nvls) overheads.nvlink_delay = {};
  if (algorithm == Algorithm::sharp) overheads.network_delay = {};
  if (algorithm == Algorithm::sharp && gpus > 1) overheads.pace = kSharpPace;
  overheads.pace = settings.efficiency.value_or(overheads.pace);
  if (algorithm >= Algorithm::nvls && has_nvls(layout, settings)) {
    add_nvls(layout, spec, settings.servers, overheads);
  } else if (protocol == Protocol::simple && gpus > 1) {
    overheads.nvlink_load = 1 / use.share;
    overheads.launch +=
        filling(use, on_nvlink(settings.servers, spec.size.scaled(spec.bus_factor())));
  }
  return overheads;
}

Handover send_handover(const CollectiveSettings& settings, HostId nic, Bytes size) {
  if (!has_servers(settings.servers)) return {{}, size, nic};
  return {costs_of(settings.servers).exchange_launch, size, nic,
          settings.efficiency.value_or(kExchangePace)};
}

}  // namespace weft
