#include "workload/collective.hpp"

#include <tsl/robin_map.h>

#include <algorithm>

#include "core/fifo.hpp"
#include "workload/test_data.hpp"

namespace weft {
namespace {

template <class Byte>
std::span<Byte> within(std::span<Byte> buffer, const Extent& extent) {
  return buffer.subspan(static_cast<std::size_t>(extent.offset.count()),
                        static_cast<std::size_t>(extent.size.count()));
}

}  // namespace

/// Runs one rank's sequences. A message that comes before its step waits in a mailbox, as it does
/// in NCCL's receive buffers, so a peer may be an iteration ahead.
class Collective::Member final : public Program {
 public:
  Member(const Collective& job, Rank rank)
      : job_(job), schedule_(*job.schedule_), rank_(rank), cursors_(schedule_.sequences()) {}

  void begin(RankContext& context) override { context.compute(job_.repetition_.compute, 0); }

  void on_computed(RankContext& context, std::uint32_t /*token*/) override {
    started_ = context.now();
    if (job_.repetition_.verify) {
      buffer_ = TestData(data_seed()).of(rank_, 0_B, job_.shape_.size);
      buffer_.resize(static_cast<std::size_t>(job_.buffer_size().count()));
    }
    open_ = cursors_.size();
    for (std::uint32_t sequence = 0; sequence < cursors_.size(); ++sequence) {
      cursors_[sequence].index = -1;
      take_steps(context, sequence);
    }
  }

  void on_sent(RankContext& context, std::uint32_t /*token*/) override { close_one(context); }

  void on_received(RankContext& context, HostId from, std::uint32_t stream,
                   std::vector<std::byte> payload) override {
    Mailbox& mailbox = mailbox_of(from, stream);
    if (!mailbox.waiter) return mailbox.messages.push_back(std::move(payload));
    const std::uint32_t sequence = *std::exchange(mailbox.waiter, std::nullopt);
    complete(context, cursors_[sequence].step, payload);
    take_steps(context, sequence);
  }

 private:
  struct Cursor {
    std::int64_t index = 0;
    Step step;
  };
  struct Mailbox {
    Fifo<std::vector<std::byte>> messages;
    std::optional<std::uint32_t> waiter;
  };

  Seed data_seed() const {
    return job_.repetition_.seed.of(static_cast<std::uint64_t>(iteration_));
  }
  Mailbox& mailbox_of(HostId from, std::uint32_t stream) {
    return mailboxes_[pair_key(from, stream)];
  }

  void take_steps(RankContext& context, std::uint32_t sequence) {
    Cursor& cursor = cursors_[sequence];
    for (const std::int64_t steps = schedule_.steps(sequence); ++cursor.index < steps;) {
      const Step& step = cursor.step = schedule_.step(rank_, sequence, cursor.index);
      if (!step.receive) {
        complete(context, step, {});
        continue;
      }
      Mailbox& mailbox = mailbox_of(job_.hosts_[step.receive->peer], step.receive->stream);
      if (mailbox.messages.empty()) {
        mailbox.waiter = sequence;
        return;
      }
      complete(context, step, mailbox.messages.pop_front());
    }
    close_one(context);
  }

  void complete(RankContext& context, const Step& step, std::span<const std::byte> received) {
    if (!received.empty()) {
      const std::span<std::byte> target = within<std::byte>(buffer_, step.receive->extent);
      if (step.reduces) {
        add_into(target, received);
      } else {
        std::ranges::copy(received.first(std::min(received.size(), target.size())), target.begin());
      }
    }
    if (!step.send) return;
    Send message{job_.hosts_[step.send->peer], step.send->stream, step.send->extent.size};
    if (job_.repetition_.verify) {
      const std::span<std::byte> source = within<std::byte>(buffer_, step.send->extent);
      message.payload.assign(source.begin(), source.end());
    }
    ++open_;
    context.send(std::move(message));
  }

  void close_one(RankContext& context) {
    if (--open_ > 0) return;
    if (job_.repetition_.verify) job_.check(context, rank_, buffer_, data_seed());
    context.finish_collective(
        {job_.operation_, 0, iteration_, rank_, job_.shape_.ranks, job_.shape_.size, started_});
    context.finish_iteration();
    if (++iteration_ < job_.repetition_.iterations) begin(context);
  }

  const Collective& job_;
  const Schedule& schedule_;
  Rank rank_;
  std::int64_t iteration_ = 0;
  Time started_;
  std::size_t open_ = 0;  // sequences with steps left, and messages not yet acknowledged
  std::vector<Cursor> cursors_;
  tsl::robin_map<std::uint64_t, Mailbox> mailboxes_;
  std::vector<std::byte> buffer_;
};

Collective::Collective(Operation operation, const CollectiveShape& shape,
                       std::unique_ptr<Schedule> schedule, std::vector<HostId> hosts,
                       const Repetition& repetition, Rank root)
    : operation_(operation),
      shape_(shape),
      schedule_(std::move(schedule)),
      hosts_(std::move(hosts)),
      repetition_(repetition),
      root_(root) {}

std::unique_ptr<Program> Collective::program(std::size_t rank) const {
  return std::make_unique<Member>(*this, static_cast<Rank>(rank));
}

void Collective::check(RankContext& context, Rank rank, std::span<const std::byte> buffer,
                       Seed data) const {
  const TestData truth(data);
  const auto expect = [&](const Extent& extent, const std::vector<std::byte>& bytes) {
    context.count_checked(extent.size, count_differences(within(buffer, extent), bytes));
  };
  const Extent whole = shape_.whole();
  const Extent own = whole.part(rank, shape_.ranks);
  if (operation_ == Operation::all_reduce) {
    return expect(whole, truth.sum(shape_.ranks, 0_B, whole.size));
  }
  if (operation_ == Operation::reduce_scatter) {
    return expect(own, truth.sum(shape_.ranks, own.offset, own.size));
  }
  if (operation_ == Operation::broadcast) return expect(whole, truth.of(root_, 0_B, whole.size));
  for (Rank peer = 0; peer < shape_.ranks; ++peer) {
    const Extent piece = whole.part(peer, shape_.ranks);
    if (operation_ == Operation::all_gather) {
      expect(piece, truth.of(peer, piece.offset, piece.size));
    } else {
      expect(peer == rank ? own : Extent{whole.size + piece.offset, piece.size},
             truth.of(peer, own.offset, own.size));
    }
  }
}

/// Ranks differ little, so the second stands for them all: the first may be a tree's root.
Volume Collective::volume() const {
  const double ranks = shape_.ranks;
  const double connections =
      static_cast<double>(std::max(schedule_->peers(0).size(), schedule_->peers(1).size()));
  return {.bytes = ranks * shape_.size.real() * bandwidth_basis().factor,
          .messages = ranks * schedule_->sequences() * static_cast<double>(schedule_->steps(0)),
          .connections = ranks * connections,
          .verify_memory = 2 * ranks * buffer_size().real()};
}

BandwidthBasis Collective::bandwidth_basis() const {
  if (operation_ == Operation::broadcast) return {shape_.size, 1};
  return {shape_.size,
          (operation_ == Operation::all_reduce ? 2.0 : 1.0) * (shape_.ranks - 1) / shape_.ranks};
}

void Collective::for_each_pair(const std::function<void(HostId, HostId)>& visit) const {
  for (Rank rank = 0; rank < shape_.ranks; ++rank) {
    for (const Rank peer : schedule_->peers(rank)) visit(hosts_[rank], hosts_[peer]);
  }
}

Time Collective::ideal(const IdealNetwork& network) const {
  const std::int64_t iterations = repetition_.iterations;
  Time busiest;
  Time least_reply = kNever;
  for (Rank rank = 0; rank < shape_.ranks; ++rank) {
    const HostId host = hosts_[rank];
    Time round_trip = kNever;
    for (const Rank peer : schedule_->peers(rank)) {
      round_trip = std::min(round_trip, network.completion(host, hosts_[peer], 0_B));
      least_reply = std::min(least_reply, network.reply(host, hosts_[peer]));
    }
    if (round_trip == kNever) continue;
    const Time sending =
        network.occupancy(host, schedule_->least_sent(rank)) - network.overlap(host);
    busiest = std::max(busiest, std::max(sending, Time{}) + round_trip);
  }
  const Time chain = schedule_->latency_bound(
      [&](Rank from, Rank to, Bytes size) {
        return network.one_way(hosts_[from], hosts_[to], size);
      },
      iterations);
  return repetition_.compute * iterations + std::max(busiest * iterations, chain + least_reply);
}

}  // namespace weft
