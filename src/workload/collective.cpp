#include "workload/collective.hpp"

#include <tsl/robin_map.h>

#include <algorithm>

#include "core/fifo.hpp"
#include "workload/step_sample.hpp"

namespace weft {

/// Runs one rank's sequences. A message that comes before its step waits in a mailbox, as it does
/// in NCCL's receive buffers, so a peer may be an iteration ahead.
class Collective::Member final : public Program {
 public:
  Member(const Collective& job, Rank rank)
      : job_(job), schedule_(*job.schedule_), rank_(rank), cursors_(schedule_.sequences()) {}

  void begin(RankContext& context) override { context.compute(job_.repetition_.compute, 0); }

  void on_computed(RankContext& context, std::uint32_t /*token*/) override {
    started_ = context.now();
    if (job_.repetition_.verify) data_.fill(job_.spec_, rank_, data_seed());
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
    if (!received.empty()) data_.take(step, received);
    if (!step.send) return;
    Send message{job_.hosts_[step.send->peer], step.send->stream, step.send->extent.size};
    if (job_.repetition_.verify) message.payload = data_.read(step.send->extent);
    ++open_;
    context.send(std::move(message));
  }

  void close_one(RankContext& context) {
    if (--open_ > 0) return;
    if (job_.repetition_.verify) data_.check(context);
    context.finish_collective(
        {job_.spec_.operation, 0, iteration_, rank_, job_.spec_.ranks, job_.spec_.size, started_});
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
  CollectiveData data_;
};

Collective::Collective(const CollectiveSpec& spec, std::unique_ptr<Schedule> schedule,
                       std::vector<HostId> hosts, const Repetition& repetition)
    : spec_(spec),
      schedule_(std::move(schedule)),
      hosts_(std::move(hosts)),
      repetition_(repetition) {}

std::unique_ptr<Program> Collective::program(std::size_t rank) const {
  return std::make_unique<Member>(*this, static_cast<Rank>(rank));
}

/// Ranks differ little, so the second stands for them all: the first may be a tree's root.
Volume Collective::volume() const {
  const double ranks = spec_.ranks;
  const double connections =
      static_cast<double>(std::max(schedule_->peers(0).size(), schedule_->peers(1).size()));
  return {.bytes = ranks * spec_.size.real() * bandwidth_basis().factor,
          .messages = ranks * schedule_->sequences() * static_cast<double>(schedule_->steps(0)),
          .connections = ranks * connections,
          .verify_memory = 2 * ranks * spec_.buffer_size().real()};
}

void Collective::for_each_pair(const std::function<void(HostId, HostId)>& visit) const {
  for (Rank rank = 0; rank < spec_.ranks; ++rank) {
    for (const Rank peer : schedule_->peers(rank)) visit(hosts_[rank], hosts_[peer]);
  }
}

void Collective::for_each_message(const std::function<void(const Messages&)>& visit) const {
  const Steps* const steps = schedule_.get();
  for (const SampledSend& send : sample_sends({&steps, 1}, spec_.ranks, kSampledSends)) {
    visit({hosts_[send.from], hosts_[send.to], send.size, send.count});
  }
}

void Collective::for_each_burst(const std::function<void(const Burst&)>& visit) const {
  const Volume all = volume();
  const Bytes size = usual_burst(*schedule_, spec_.ranks, all.connections, all.messages);
  for_each_pair([&](HostId from, HostId to) { visit({from, to, size}); });
}

Time Collective::ideal(const IdealNetwork& network) const {
  const std::int64_t iterations = repetition_.iterations;
  Time busiest;
  Time least_reply = kNever;
  for (Rank rank = 0; rank < spec_.ranks; ++rank) {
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
