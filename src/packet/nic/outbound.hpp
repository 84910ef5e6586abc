// The sending side of one connection: its queue pair, and its paths with the balancer over them.
#pragma once

#include <optional>
#include <vector>

#include "packet/nic/path.hpp"
#include "packet/nic/plane_suspicion.hpp"
#include "packet/nic/queue_pair.hpp"

namespace weft {

/// It decides what may be sent where. The NIC decides when.
class Outbound final : private Settlement {
 public:
  Outbound(const ConnectionId& id, std::uint32_t number, Lane lane, const Directory& directory);
  Outbound(const Outbound&) = delete;
  Outbound& operator=(const Outbound&) = delete;

  QueuePair& queue_pair() { return queue_pair_; }
  const QueuePair& queue_pair() const { return queue_pair_; }
  const Agreement& agreement() const { return queue_pair_.agreement(); }
  std::uint32_t number() const { return queue_pair_.header().connection; }
  Lane lane() const { return queue_pair_.header().lane; }
  std::span<Path> paths() { return paths_; }
  std::span<const Path> paths() const { return paths_; }

  /// Whether the balancer lets this path take the next packet.
  bool may_use(const Path& path) const { return (open_ >> path.index & 1U) != 0; }
  bool is_cut_off() const { return usable_ == 0; }
  bool is_dead(const Path& path) const {
    return path.silences >= agreement().planes.probes_to_fail;
  }
  /// The path whose turn it is, where paths take turns.
  Path* next_in_turn() {
    return agreement().planes.balancing == Balancing::round_robin ? &paths_[turn_] : nullptr;
  }

  void make_data(Time now, Path& path, Packet& packet, Context& context);
  void make_probe(Time now, Path& path, Packet& packet, Context& context);

  void on_reply(Time now, const Packet& reply, Context& context);
  /// False when the connection gives up.
  bool on_timeout(Time now);
  /// A path has waited for a reply for the probe timeout.
  void on_silence(Time now, Path& path);
  void set_link(Path& path, bool up);
  /// It had no link, and has one again.
  void note_reconnection(Time now);
  /// Known only in runs with faults.
  void append_repairs(std::vector<Repair>& repairs) const;

  Time timer = kNever;  ///< its earliest entry among the NIC's timers
  Time busy_since;

 private:
  /// What only a connection that has timed out or resent needs.
  struct Trouble {
    std::vector<Repair> repairs;
    std::optional<PlaneSuspicion> suspicion;
    // While the transport is probing.
    Time probed_at;
    std::uint32_t answered = 0;  ///< paths, as bits
    Time longest_rtt;
  };

  void on_delivered(const Transmission& transmission) override;
  void on_lost(const Transmission& transmission, Loss how) override;
  void pause_until(Time time) override;

  void flag_as_probe(Time now, Path& path, Packet& packet) const;
  void hear_from(Time now, Path& path, const Packet& reply);
  void rebalance();
  Trouble& trouble();
  Repair repair(Repair::How how, Psn first, Psn last, Time at) const;
  void learn_in_trouble(Time now, const Packet& reply);
  void probe_every_path(Time now, bool is_first);
  void review_answers(Time now);
  void suspect_a_plane(Time now);

  QueuePair queue_pair_;
  std::vector<Path> paths_;
  std::vector<Time> latest_echo_;  // by path, if it sprays over several
  Time now_;
  std::unique_ptr<Trouble> trouble_;
  std::uint32_t usable_ = 0;  // paths, as bits
  std::uint32_t open_ = 0;
  std::uint8_t home_ = 0;  // the path that the connection hashes to
  std::uint8_t turn_ = 0;
};

}  // namespace weft
