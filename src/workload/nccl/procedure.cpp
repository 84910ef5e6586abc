#include "workload/nccl/procedure.hpp"

#include <algorithm>

#include "workload/nccl/protocols.hpp"
#include "workload/nccl/steps.hpp"
#include "workload/nccl/tuner.hpp"

namespace weft {
namespace {

constexpr std::int64_t kBufferSteps = 8;
constexpr Bytes kSendChunk = 128_KiB;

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

/// Enough chunks for the stages to overlap. Within one server their size changes nothing else, so
/// it has no limit there.
Bytes headed_chunk(Bytes share, Across across) {
  constexpr std::int64_t kEnoughChunks = 16;
  return std::clamp(share / kEnoughChunks, kLeastPerChannel,
                    across == Across::nothing ? Bytes::max() : kPipelineChunk);
}

}  // namespace

Procedure::Procedure(const Layout& layout, std::uint32_t family, const CollectiveSpec& spec,
                     const CollectiveSettings& settings)
    : layout_(&layout),
      settings_(&settings),
      family_(family),
      spec_(spec),
      channels_(settings.channels.value_or(1)) {
  if (has_servers(settings.servers)) {
    follow_nccl();
  } else {
    algorithm_ = plain_algorithm();
    schedule_ = plain_schedule();
  }
}

// These two are for hosts that share no servers.
Algorithm Procedure::plain_algorithm() const {
  const auto suits = [this](Algorithm algorithm) {
    return unmet_need(algorithm, *layout_, spec_).empty();
  };
  if (settings_->algorithm && suits(*settings_->algorithm)) return *settings_->algorithm;
  return settings_->sharp && suits(Algorithm::sharp) ? Algorithm::sharp : Algorithm::ring;
}

std::unique_ptr<Schedule> Procedure::plain_schedule() const {
  const CollectiveShape shape{spec_.ranks, spec_.size, channels_};
  const Operation operation = spec_.operation;
  if (algorithm_ == Algorithm::pat) return nccl_pat(spec_, {channels_, kPipelineChunk});
  if (algorithm_ == Algorithm::sharp) {
    return nccl_headed(*layout_, spec_, {channels_, kPipelineChunk}, Across::switches);
  }
  if (operation == Operation::all_gather) {
    return ring_schedule(shape, RingPhases::all_gather, settings_->hop_share);
  }
  if (operation == Operation::reduce_scatter) {
    return ring_schedule(shape, RingPhases::reduce_scatter, settings_->hop_share);
  }
  if (operation == Operation::all_to_all) return all_to_all_schedule(shape);
  if (operation == Operation::send_receive) return nccl_shift(spec_, {channels_, spec_.size});
  if (spec_.is_exchange()) return nccl_exchange(spec_, {channels_, spec_.size});
  if (spec_.is_chain()) {
    return nccl_chain(*layout_, spec_,
                      {channels_, kPipelineChunk, 1, operation == Operation::broadcast});
  }
  if (algorithm_ == Algorithm::tree) return tree_schedule(shape);
  return algorithm_ == Algorithm::halving_doubling
             ? halving_doubling_schedule(shape)
             : ring_schedule(shape, RingPhases::both, settings_->hop_share);
}

void Procedure::follow_nccl() {
  const Tuner tuner(*layout_, spec_, *settings_);
  std::tie(algorithm_, protocol_) = tuner.choose();
  channels_ = settings_->channels.value_or(tuner.channels(algorithm_));
  const ProtocolFacts& facts = facts_of(protocol_);
  overheads_ = overheads_of(*layout_, spec_, *settings_, algorithm_, protocol_);
  window_ = kBufferSteps;

  const Cutting sends{channels_, std::min(kSendChunk, facts.step)};
  const Rate share = tuner.bandwidth(algorithm_, protocol_) / channels_;
  // Simple's rings and chains keep up with the links, which are simulated.
  const std::optional<Rate> ring_rate =
      protocol_ == Protocol::simple ? std::nullopt : std::optional(share);
  if (spec_.operation == Operation::send_receive) {
    schedule_ = nccl_shift(spec_, sends);
    network_rate_ = kSendChannelRate;
  } else if (spec_.is_exchange()) {
    schedule_ = nccl_exchange(spec_, sends);
  } else if (spec_.is_chain()) {
    schedule_ = nccl_chain(*layout_, spec_, {channels_, facts.step});
    nvlink_rate_ = network_rate_ = ring_rate;
  } else if (algorithm_ == Algorithm::tree) {
    schedule_ =
        nccl_tree(*layout_, spec_, {channels_, tree_chunk(protocol_, spec_.size / channels_)});
    nvlink_rate_ = network_rate_ = share / 2;  // the other half is for the way back
  } else if (algorithm_ == Algorithm::pat) {
    schedule_ = nccl_pat(spec_, {channels_, facts.step});
    window_ = std::max<std::int64_t>(window_, spec_.ranks);  // a round's pieces go as one step
  } else if (algorithm_ >= Algorithm::nvls) {
    const Across by_network = algorithm_ == Algorithm::sharp ? Across::switches : Across::tree;
    const Across across = algorithm_ == Algorithm::nvls ? Across::nothing : by_network;
    schedule_ = nccl_headed(*layout_, spec_,
                            {channels_, headed_chunk(spec_.size / channels_, across)}, across);
    window_ = kBufferSteps * 2;  // a head has two of NCCL's channels or more
  } else if (algorithm_ == Algorithm::halving_doubling) {
    schedule_ = halving_doubling_schedule({spec_.ranks, spec_.size, channels_});
  } else {
    Cutting cut{.channels = channels_, .chunk = facts.step, .hop_share = settings_->hop_share};
    if (protocol_ == Protocol::simple) {  // a chunk is four steps, and a slice two
      cut.chunk = facts.step * 4;
      cut.slices = spec_.size / spec_.ranks / channels_ > kLeastPerChannel ? 2 : 1;
      window_ = kBufferSteps / 2;
    }
    schedule_ = nccl_ring(*layout_, spec_, cut);
    nvlink_rate_ = network_rate_ = ring_rate;
    waits_for_copy_ = true;
  }
}

CollectiveSettings Procedure::chosen_settings() const {
  CollectiveSettings chosen = *settings_;
  std::tie(chosen.algorithm, chosen.protocol, chosen.channels) =
      std::tuple(algorithm_, protocol_, channels_);
  return chosen;
}

Procedure::Part Procedure::part(double share) const {
  if (!is_ring() || share >= 1) return {share, 1};
  // Both slices of a loop keep their size for as long as enough hops are left.
  constexpr Bytes kLoop = 2_MiB;
  constexpr std::int64_t kLeastHops = 4;
  const double one_loop = std::min((kLoop * channels_ * spec_.ranks) / spec_.size, 1.0);
  const auto all = static_cast<double>(spec_.ring_hops());
  const double hops =
      std::min(std::max<double>(std::ceil(all * share / one_loop), kLeastHops), all);
  return {share * all / hops, hops / all};
}

std::uint32_t Procedure::stream_at_nic(Rank rank, std::uint32_t stream, std::uint32_t turn) const {
  const std::uint32_t gpus = settings_->servers.domain;
  return ((first_stream() + stream) * settings_->rotation + turn) * gpus +
         layout_->host(rank) % gpus;
}

std::vector<std::vector<std::pair<HostId, std::uint32_t>>> Procedure::reduced_connections() const {
  std::vector<std::vector<std::pair<HostId, std::uint32_t>>> sums;
  for (std::uint32_t channel = 0; algorithm_ == Algorithm::sharp && channel < channels_;
       ++channel) {
    for (std::uint32_t turn = 0; turn < settings_->rotation; ++turn) {
      auto& members = sums.emplace_back();
      for (std::uint32_t server = 0; server < layout_->servers(); ++server) {
        const Rank head = layout_->at_depth(server, 0, channel);
        members.emplace_back(layout_->host(head),
                             stream_at_nic(head, channel / layout_->least_gpus(), turn));
      }
    }
  }
  return sums;
}

std::vector<Procedure::Connection> Procedure::connections(Rank rank) const {
  std::vector<Connection> all;
  for (const ConnectionTraffic& traffic : schedule_->connections(rank)) {
    if (traffic.pieces == 0) continue;
    Connection each{.to = layout_->host(traffic.peer),
                    .is_local = is_local(rank, traffic.peer),
                    .on_wire = traffic.messages()};
    const std::uint32_t rotation = each.is_local ? 1 : settings_->rotation;
    for (auto& [size, count] : each.on_wire) {
      if (count == 0) continue;
      each.on_channel += channel_time(rank, traffic.peer, size) * count;
      const Handover how = handover(rank, traffic.peer, size);
      std::tie(each.nic, size) = std::pair(how.nic, how.on_wire);
    }
    each.turns = 1.0 / rotation;
    for (std::uint32_t turn = 0; turn < rotation; ++turn) {
      each.payload = Extent{0_B, traffic.size * traffic.pieces}.part(turn, rotation).size;
      each.stream = stream_at_nic(rank, traffic.stream, turn);
      all.push_back(each);
    }
  }
  return all;
}

Time Procedure::channel_time(Rank from, Rank to, Bytes size) const {
  const std::optional<Rate>& rate = is_local(from, to) ? nvlink_rate_ : network_rate_;
  return rate ? wire_time(std::max(size, 1_B), *rate) : Time{};
}

Handover Procedure::handover(Rank from, Rank to, Bytes size) const {
  if (!has_servers(settings_->servers)) return {{}, size, layout_->host(from)};
  const bool local = is_local(from, to);
  const Bytes on_wire =
      facts_of(protocol_).on_wire(size).scaled(local ? overheads_.nvlink_load : 1);
  Time delay = hop_delay(from, to);
  if (waits_for_copy_) {  // the copy and the transfer overlap, and end together
    const Rate link = local ? settings_->servers.nvlink_rate : settings_->nic_rate;
    delay +=
        std::max(channel_time(from, to, size) - wire_time(std::max(on_wire, 1_B), link), Time{});
  }
  // NCCL has no halving-doubling, whose messages are too long to store and forward.
  const bool by_pxn = settings_->pxn && !local && algorithm_ != Algorithm::halving_doubling;
  return {delay, on_wire, layout_->host(by_pxn ? layout_->on_rail_of(from, to) : from), pace()};
}

}  // namespace weft
