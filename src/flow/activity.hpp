// What the flow engine moves at one rate: a message, or a whole collective whose hops move
// together.
#pragma once

#include <memory>

#include "flow/footprint.hpp"

namespace weft {

class Procedure;

/// What is left of an activity, in a form that packets can run.
struct Piece {
  ConnectionId connection;  ///< of a collective, only the job counts
  const Procedure* procedure = nullptr;
  double share = 1;  ///< of the collective's data
  Bytes size = {};   ///< of the message
  int priority = 0;
  Time start = {};
  double packets = 0;
  /// Those that are timed together. A piece without one only gets in the way of the others.
  std::optional<std::uint32_t> group = {};

  Piece scaled(double factor) const {
    Piece part = *this;
    part.share *= factor;
    part.size = size.scaled(factor);
    part.packets *= factor;
    return part;
  }
};

class Activity {
 public:
  explicit Activity(JobId job) : job_(job) {}
  virtual ~Activity() = default;

  JobId job() const { return job_; }

  /// For the links and routes of the moment.
  virtual std::shared_ptr<const Footprint> find_footprint() = 0;
  /// The same for activities that packets would treat alike, where they meet the same contention.
  virtual std::uint64_t shape() const = 0;
  virtual bool is_ring() const { return false; }
  virtual bool is_step() const { return false; }
  /// With so much of the present footprint still to move.
  virtual Piece piece(double left) const = 0;
  /// Its last byte has left. It may be started again.
  virtual void on_moved() = 0;

 private:
  friend class Activities;

  JobId job_;
  std::optional<MaxMin::Id> number_;  // while it is on its way
};

}  // namespace weft
