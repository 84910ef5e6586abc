#include "workload/nccl/procedure.hpp"

#include <algorithm>
#include <cmath>

#include "workload/nccl/steps.hpp"

namespace weft {
namespace {

struct Latencies {
  Time base;
  Time nvlink_hop;
  Time network_hop;
};

/// NCCL 2.30's figures.
struct ProtocolFacts {
  Bytes step;               ///< the data in one of a connection's buffers
  std::int64_t data_bytes;  ///< in every 128 on the wire
  Latencies ring;
  Latencies tree;

  const Latencies& of(Algorithm algorithm) const {
    return algorithm == Algorithm::tree ? tree : ring;
  }
};
constexpr std::array<ProtocolFacts, 3> kProtocols{{
    {32_KiB, 64, {6600_ns, 600_ns, 2700_ns}, {6800_ns, 600_ns, 5_us}},
    {576'000_B, 120, {14_us, 1900_ns, 4_us}, {14_us, 1250_ns, 8500_ns}},
    {512_KiB, 128, {8400_ns, 3400_ns, 14_us}, {8400_ns, 4_us, 14_us}},
}};
constexpr std::int64_t kLine = 128;
constexpr std::int64_t kBufferSteps = 8;
constexpr std::int64_t kMostChannels = 64;
constexpr Bytes kLeastPerChannel = 32_KiB;
constexpr Bytes kSendChunk = 128_KiB;

const ProtocolFacts& facts_of(Protocol protocol) {
  return kProtocols.at(static_cast<std::size_t>(protocol));
}

bool is_exchange(Operation operation) {
  return operation == Operation::all_to_all || operation == Operation::gather ||
         operation == Operation::scatter;
}

bool is_chain(Operation operation) {
  return operation == Operation::broadcast || operation == Operation::reduce;
}

/// NCCL's estimate, in picoseconds: latency, plus size over bandwidth.
double estimate(const Layout& layout, const CollectiveSpec& spec,
                const CollectiveSettings& settings, Algorithm algorithm, Protocol protocol) {
  // A GPU polls for the flags of LL and LL128, which bounds their rates.
  constexpr Rate kMostOfLl = 200_Gbps;
  constexpr Rate kMostOfLl128PerNic = 320_Gbps;
  const ProtocolFacts& facts = facts_of(protocol);
  const Latencies& latency = facts.of(algorithm);
  const double servers = layout.servers();
  const double ranks = spec.ranks;
  const bool tree = algorithm == Algorithm::tree;
  const double hops = latency.network_hop.real() * (tree ? std::log2(servers) : servers - 1) +
                      latency.nvlink_hop.real() * (tree ? ranks / servers - 1 : ranks - servers);

  Rate bus = settings.servers.nvlink_rate;
  if (layout.servers() > 1) bus = std::min(bus, settings.nic_rate * layout.least_gpus());
  bus = bus * facts.data_bytes / kLine;
  if (protocol == Protocol::ll) bus = std::min(bus, kMostOfLl);
  if (protocol == Protocol::ll128) bus = std::min(bus, kMostOfLl128PerNic * layout.least_gpus());
  const double bits = spec.size.real() * 8 * (tree ? 2 : spec.bus_factor());
  return latency.base.real() + hops * (spec.operation == Operation::all_reduce ? 2 : 1) +
         bits / bus.real() * (1_s).real();
}

std::pair<Algorithm, Protocol> choose(const Layout& layout, const CollectiveSpec& spec,
                                      const CollectiveSettings& settings) {
  if (is_exchange(spec.operation)) {
    constexpr Bytes kMostForLl = 16_KiB;
    return {Algorithm::ring,
            settings.protocol.value_or(spec.size / spec.ranks <= kMostForLl ? Protocol::ll
                                                                            : Protocol::simple)};
  }
  const std::optional<Algorithm> wanted =
      spec.operation == Operation::all_reduce ? settings.algorithm : Algorithm::ring;
  std::pair best(Algorithm::halving_doubling, settings.protocol.value_or(Protocol::simple));
  double least = std::numeric_limits<double>::infinity();
  for (const Algorithm algorithm : {Algorithm::ring, Algorithm::tree}) {
    for (const Protocol protocol : {Protocol::simple, Protocol::ll128, Protocol::ll}) {
      if (wanted.value_or(algorithm) != algorithm) continue;
      if (settings.protocol.value_or(protocol) != protocol) continue;
      const double time = estimate(layout, spec, settings, algorithm, protocol);
      if (time < least) best = {algorithm, protocol};
      least = std::min(least, time);
    }
  }
  return best;
}

std::uint32_t usual_channels(const Layout& layout, const CollectiveSpec& spec) {
  const bool exchange = is_exchange(spec.operation);
  const std::int64_t most = exchange ? 2 : 2 * std::int64_t{layout.least_gpus()};
  const Bytes shared = exchange ? spec.size / spec.ranks : spec.size;
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(
      shared.count() / kLeastPerChannel.count(), 1, std::min(most, kMostChannels)));
}

/// LL128 shrinks a tree's chunks, so that a small collective still fills the pipeline.
Bytes tree_chunk(Protocol protocol, Bytes per_channel) {
  constexpr std::int64_t kEnoughChunks = 16;
  Bytes chunk = facts_of(protocol).step;
  while (protocol == Protocol::ll128 && chunk * kEnoughChunks > per_channel &&
         chunk / 2 >= kLeastPerChannel) {
    chunk = chunk / 2;
  }
  return chunk;
}

}  // namespace

std::unique_ptr<Schedule> plain_schedule(const CollectiveSpec& spec,
                                         const CollectiveSettings& settings) {
  const CollectiveShape shape{spec.ranks, spec.size, settings.channels.value_or(1)};
  if (spec.operation == Operation::all_gather) return ring_schedule(shape, RingPhases::all_gather);
  if (spec.operation == Operation::reduce_scatter) {
    return ring_schedule(shape, RingPhases::reduce_scatter);
  }
  if (spec.operation == Operation::all_to_all) return all_to_all_schedule(shape);
  if (spec.operation == Operation::broadcast) return chain_schedule(shape, spec.root);
  if (settings.algorithm == Algorithm::tree) return tree_schedule(shape);
  return settings.algorithm == Algorithm::halving_doubling ? halving_doubling_schedule(shape)
                                                           : ring_schedule(shape, RingPhases::both);
}

Procedure::Procedure(const Layout& layout, const CollectiveSpec& spec,
                     const CollectiveSettings& settings)
    : layout_(&layout),
      settings_(&settings),
      spec_(spec),
      algorithm_(settings.algorithm.value_or(Algorithm::ring)),
      channels_(settings.channels.value_or(1)) {
  if (has_servers(settings.servers)) {
    follow_nccl();
  } else if (spec.operation == Operation::reduce) {
    steps_ = nccl_chain(layout, spec, {channels_, kPipelineChunk});
  } else if (spec.operation == Operation::gather || spec.operation == Operation::scatter) {
    steps_ = nccl_exchange(spec, {channels_, spec.size});
  } else {
    steps_ = plain_schedule(spec, settings);
  }
}

void Procedure::follow_nccl() {
  std::tie(algorithm_, protocol_) = choose(*layout_, spec_, *settings_);
  channels_ = settings_->channels.value_or(usual_channels(*layout_, spec_));
  const ProtocolFacts& facts = facts_of(protocol_);
  // LL's hops round a ring stand for the bare hardware, which is simulated. The rest is software.
  const Latencies& bare = facts_of(Protocol::ll).ring;
  const Latencies& latency = facts.of(algorithm_);
  launch_ = latency.base;
  nvlink_delay_ = latency.nvlink_hop - bare.nvlink_hop;
  network_delay_ = latency.network_hop - bare.network_hop;
  window_ = kBufferSteps;

  Cutting cut{channels_, facts.step};
  if (is_exchange(spec_.operation)) {
    steps_ = nccl_exchange(spec_, {channels_, std::min(kSendChunk, facts.step)});
  } else if (is_chain(spec_.operation)) {
    steps_ = nccl_chain(*layout_, spec_, cut);
  } else if (algorithm_ == Algorithm::tree) {
    steps_ = nccl_tree(*layout_, spec_, {channels_, tree_chunk(protocol_, spec_.size / channels_)});
  } else if (algorithm_ == Algorithm::halving_doubling) {
    steps_ = halving_doubling_schedule({spec_.ranks, spec_.size, channels_});
  } else {
    if (protocol_ == Protocol::simple) {  // a chunk is four steps, and a slice two
      cut.chunk = facts.step * 4;
      cut.slices = spec_.size / spec_.ranks / channels_ > kLeastPerChannel ? 2 : 1;
      window_ = kBufferSteps / 2;
    }
    steps_ = nccl_ring(*layout_, spec_, cut);
  }
}

Handover Procedure::handover(Rank from, Rank to, Bytes size) const {
  const bool local = layout_->share_server(from, to);
  // NCCL has no halving-doubling, whose messages are too long to store and forward.
  const bool by_pxn = settings_->pxn && !local && algorithm_ != Algorithm::halving_doubling;
  return {local ? nvlink_delay_ : network_delay_,
          Bytes(divide_up(size.count() * kLine, facts_of(protocol_).data_bytes)),
          layout_->host(by_pxn ? layout_->on_rail_of(from, to) : from), settings_->efficiency};
}

}  // namespace weft
