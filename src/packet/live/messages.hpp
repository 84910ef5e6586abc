// What the supervisor and the nodes tell each other.
#pragma once

#include "core/archive.hpp"
#include "packet/frames/datagram.hpp"
#include "runtime/host_stats.hpp"

namespace weft {

/// What reaches a host by no link: a job's command, or a message over NVLink.
struct DirectArrival {
  NodeId to = 0;
  Arrival arrival;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(to, arrival.packet, arrival.extension);
  }
};

/// What a host leaves to the supervisor.
struct Post {
  std::vector<Notice> notices;
  std::vector<DirectArrival> deliveries;

  /// `lead` is how long before its time a delivery must be passed on.
  Time earliest(Time lead = {}) const {
    Time least = kNever;
    for (const Notice& notice : notices) least = std::min(least, notice.at);
    for (const DirectArrival& delivery : deliveries) {
      least = std::min(least, delivery.arrival.packet.at - lead);
    }
    return least;
  }
  template <class Archive>
  void serialize(Archive& archive) {
    archive(notices, deliveries);
  }
};

/// A node's state at some time. Switches send one now and then, since they may be killed.
struct Report {
  Time at;
  std::string readings;
  std::int64_t activity = 0;  ///< its meter at that time
  std::string blocked_queues;
  std::vector<Packet> on_links;
  bool is_final = false;  ///< its process lasted until the run stopped

  template <class Archive>
  void serialize(Archive& archive) {
    archive(at, readings, activity, blocked_queues, on_links, is_final);
  }
};

}  // namespace weft
