// One node of a scenario with its faults, its recorder and the packets that are on their way to it.
#pragma once

#include <map>

#include "control/fault_driver.hpp"
#include "packet/engine/arrival_order.hpp"
#include "packet/frames/datagram.hpp"
#include "packet/local_fabric.hpp"

namespace weft {

/// It knows nothing of sockets or of the wall clock.
class LiveNode {
 public:
  /// `packet.at` and `packet.port` say when and where it arrives. `extension` may be null.
  using Send = std::function<void(NodeId to, const Packet& packet, const Extension* extension)>;

  /// Without a node it only follows the faults. Without `send`, what the node sends is dropped.
  LiveNode(const Scenario& scenario, const RunOptions& options, std::optional<NodeId> node,
           Send send = {});

  /// All before this time has happened.
  Time now() const { return now_; }
  Time next_event() const;
  /// Does all that is due before `until`.
  void advance(Time until);

  /// False if the node could not have been sent this packet.
  bool expects(const Packet& packet) const;
  /// One that is overdue is taken as arriving now.
  void accept(Arrival arrival);

  /// A fault that was never to begin has been given a time, which is not past.
  void plan(std::size_t fault) { faults_.plan(fault, scenario_.faults[fault].at); }

  std::vector<Notice> take_notices() { return std::exchange(context_.stats.notices, {}); }
  /// Those that are not from a link are left out.
  std::vector<Packet> on_links() const;
  /// Packets and pauses that the node has been given.
  std::int64_t handled() const { return handled_; }
  const LocalFabric& local() const { return local_; }
  ControlState& control() { return control_; }

  /// The ports' counters and samples so far.
  Readings checkpoint();
  /// Once, at the end.
  Readings read();

 private:
  class LinkContext final : public StatsContext {
   public:
    LinkContext(const Scenario& scenario, const LinkStates& links, Send send)
        : StatsContext(scenario, links), send_(std::move(send)) {}

    void send(NodeId node, PortId port, Time at, const Packet& packet) override;
    Store<Extension>& extensions() override { return extensions_; }

   private:
    Send send_;
    Store<Extension> extensions_;
  };
  struct Received {
    std::int64_t packets = 0;
    std::int64_t bytes = 0;
  };
  /// The time, and the rank among those that arrive together.
  using Turn = std::pair<Time, std::uint64_t>;

  Time next_sample() const { return recorder_ ? recorder_->next_sample() : kNever; }
  void run_node(Time until);
  void sample();
  Recording with_receipts(Recording recording) const;

  const Scenario& scenario_;
  std::optional<NodeId> node_;
  ControlState control_;
  LinkContext context_;
  LocalFabric local_;
  Fabric& fabric_ = local_.nodes();
  FaultDriver faults_{control_, local_};
  TieBreaker ties_;
  std::optional<Recorder> recorder_;
  Time now_;
  Time timer_;
  std::multimap<Turn, Packet> inbox_;
  std::int64_t handled_ = 0;
  std::vector<Received> received_;                     // by port
  std::map<Time, std::vector<Received>> received_by_;  // at each sample
};

}  // namespace weft
