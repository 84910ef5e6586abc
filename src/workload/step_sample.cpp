#include "workload/step_sample.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace weft {
namespace {

void add_sends(std::vector<SampledSend>& sends, const Steps& steps, std::size_t group, Rank rank) {
  for (std::uint32_t sequence = 0; sequence < steps.sequences(); ++sequence) {
    for (std::int64_t index = 0; index < steps.steps(sequence); ++index) {
      if (const std::optional<Transfer> send = steps.step(rank, sequence, index).send) {
        sends.push_back({group, rank, send->peer, send->extent.size});
      }
    }
  }
}

std::vector<SampledSend> draw_sends(std::span<const Steps* const> groups, Rank ranks,
                                    std::size_t wanted) {
  // In a gather, only one step in twice the ranks sends.
  const std::size_t most_draws = std::min<std::size_t>(wanted * 4 * ranks, 1 << 23);
  std::vector<SampledSend> sends;
  Random random;
  std::size_t draws = 0;
  for (; sends.size() < wanted && draws < most_draws; ++draws) {
    const std::size_t group = random.below(groups.size());
    const Steps& steps = *groups[group];
    const Rank rank = random.below(ranks);
    const std::uint32_t sequence = random.below(steps.sequences());
    const auto length = static_cast<double>(steps.steps(sequence));
    if (length == 0) continue;
    const auto index = static_cast<std::int64_t>(random.uniform() * length);
    if (const std::optional<Transfer> send = steps.step(rank, sequence, index).send) {
      sends.push_back({group, rank, send->peer, send->extent.size, length * steps.sequences()});
    }
  }
  const double share = static_cast<double>(groups.size()) * ranks / static_cast<double>(draws);
  for (SampledSend& send : sends) send.count *= share;
  return sends;
}

}  // namespace

std::vector<SampledSend> sample_sends(std::span<const Steps* const> groups, Rank ranks,
                                      std::size_t wanted) {
  double all_steps = 0;
  for (const Steps* steps : groups) {
    all_steps += static_cast<double>(steps->steps(0)) * steps->sequences() * ranks;
  }
  if (all_steps > 4 * static_cast<double>(wanted)) return draw_sends(groups, ranks, wanted);
  std::vector<SampledSend> sends;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (Rank rank = 0; rank < ranks; ++rank) add_sends(sends, *groups[group], group, rank);
  }
  return sends;
}

Bytes usual_burst(const Steps& steps, Rank ranks, double connections, double window) {
  double bytes = 0;
  double messages = 0;
  const Steps* const group = &steps;
  for (const SampledSend& send : sample_sends({&group, 1}, ranks, 64)) {
    bytes += send.size.real() * send.count;
    messages += send.count;
  }
  if (messages == 0) return 0_B;
  // In a ring each rank waits for a message before it sends its next. A pipeline's source does not.
  const auto takes_turns = [&steps](Rank rank) {
    return steps.step(rank, 0, 0).send && steps.step(rank, 0, steps.steps(0) - 1).receive;
  };
  if (takes_turns(0) && takes_turns(ranks - 1)) window = 1;
  return (1_B).scaled(std::min(bytes / connections, bytes / messages * window));
}

}  // namespace weft
