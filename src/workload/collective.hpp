#pragma once

#include "workload/schedule.hpp"
#include "workload/workload.hpp"

namespace weft {

/// A job in which every rank runs a schedule.
class Collective final : public Workload {
 public:
  Collective(Operation operation, const CollectiveShape& shape, std::unique_ptr<Schedule> schedule,
             std::vector<HostId> hosts, const Repetition& repetition, Rank root = 0);

  const std::vector<HostId>& hosts() const override { return hosts_; }
  std::unique_ptr<Program> program(std::size_t rank) const override;
  bool is_collective() const override { return true; }
  bool waits_for_arrivals() const override { return true; }
  Volume volume() const override;
  BandwidthBasis bandwidth_basis() const override;
  void for_each_pair(const std::function<void(HostId, HostId)>& visit) const override;
  Time ideal(const IdealNetwork& network) const override;

 private:
  class Member;

  Bytes buffer_size() const { return shape_.size * (operation_ == Operation::all_to_all ? 2 : 1); }
  /// Compares a rank's buffer with the true result.
  void check(RankContext& context, Rank rank, std::span<const std::byte> buffer, Seed data) const;

  Operation operation_;
  CollectiveShape shape_;
  std::unique_ptr<Schedule> schedule_;
  std::vector<HostId> hosts_;
  Repetition repetition_;
  Rank root_;
};

}  // namespace weft
