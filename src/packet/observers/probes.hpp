// Records a scenario's probes, and the frames of a capture.
#pragma once

#include <map>

#include "packet/fabric.hpp"
#include "packet/observers/observer.hpp"
#include "results/results.hpp"

namespace weft {

/// Records one of the scenario's probes.
class ProbeRecorder final : public Observer {
 public:
  ProbeRecorder(const Scenario& scenario, const Probe& probe, const Fabric& fabric)
      : scenario_(scenario), probe_(probe), fabric_(fabric) {}

  void on_arrival(const Packet& packet) override;
  void after(Time now) override;

  std::vector<ProbeSeries> take();

 private:
  enum class Quantity : std::uint8_t { queue, rate, window, rtt };
  struct Key {
    std::uint32_t connection = 0;
    std::uint8_t path = 0;
    Quantity quantity = Quantity::queue;

    auto operator<=>(const Key&) const = default;
  };

  const Nic& nic() const { return fabric_.host(probe_.node).nic(); }
  bool watches(std::uint32_t connection) const;
  std::string name_of(const Key& key) const;
  void add(const Key& key, Time now, double value);

  const Scenario& scenario_;
  const Probe& probe_;
  const Fabric& fabric_;
  std::uint32_t connections_seen_ = 0;
  std::vector<std::uint32_t> connections_;
  std::int64_t points_ = 0;
  std::map<Key, ProbeSeries> series_;
};

/// A frame as its last bit reaches the end of a link, whether or not a fault then loses it.
struct CapturedFrame {
  Packet packet;
  Extension extension;
  NodeId from = 0;
  PortId from_port = 0;
  NodeId to = 0;
};

/// Records the frames that reach one end of a link.
class LinkTap final : public Observer {
 public:
  LinkTap(NodeId node, PortId port, const Port& link, Time from, std::size_t most, Context& context)
      : node_(node), port_(port), link_(link), from_(from), most_(most), context_(context) {}

  void on_arrival(const Packet& packet) override;

  std::vector<CapturedFrame> take() { return std::move(frames_); }

 private:
  NodeId node_;
  PortId port_;
  const Port& link_;
  Time from_;
  std::size_t most_;
  Context& context_;
  std::vector<CapturedFrame> frames_;
};

}  // namespace weft
