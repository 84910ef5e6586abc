// What a collective computes, and the buffers with which `verify` checks it.
#pragma once

#include <span>

#include "workload/program.hpp"
#include "workload/schedule.hpp"

namespace weft {

/// A collective apart from how it is carried out.
struct CollectiveSpec {
  Operation operation = Operation::all_reduce;
  Rank ranks = 0;
  Bytes size;  ///< as nccl-tests counts it
  Rank root = 0;

  /// Whether `size` is every rank's piece together.
  bool is_in_pieces() const {
    return operation != Operation::all_reduce && operation != Operation::send_receive &&
           !is_chain();
  }
  bool is_chain() const {
    return operation == Operation::broadcast || operation == Operation::reduce;
  }
  /// Whether NCCL builds it from sends and receives.
  bool is_exchange() const {
    return operation == Operation::all_to_all || operation == Operation::gather ||
           operation == Operation::scatter || operation == Operation::send_receive;
  }
  /// Whether every rank's result needs something of every other rank.
  bool synchronizes() const {
    return operation == Operation::all_reduce || operation == Operation::all_gather ||
           operation == Operation::reduce_scatter || operation == Operation::all_to_all;
  }
  std::int64_t ring_hops() const {
    return std::int64_t{ranks - 1} * (operation == Operation::all_reduce ? 2 : 1);
  }
  /// busbw over algbw.
  double bus_factor() const;
  /// What cannot work in place receives into a second buffer, which follows the first.
  Bytes buffer_size() const {
    return size *
           (operation == Operation::all_to_all || operation == Operation::send_receive ? 2 : 1);
  }
};

/// One rank's buffer under `verify`.
class CollectiveData {
 public:
  void fill(const CollectiveSpec& spec, Rank rank, Seed data);
  /// Adds or copies what a step has received. Any bytes past its extent are a protocol's flags.
  void take(const Step& step, std::span<const std::byte> received);
  std::vector<std::byte> read(const Extent& extent) const;
  /// Compares the buffer with the true result.
  void check(RankContext& context) const;

 private:
  CollectiveSpec spec_;
  Rank rank_ = 0;
  Seed data_;
  std::vector<std::byte> buffer_;
};

}  // namespace weft
