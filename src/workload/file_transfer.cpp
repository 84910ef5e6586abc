// The kind of job that carries a real file and checks it by hash.
#include <xxhash.h>

#include <algorithm>

#include "workload/job_kinds.hpp"
#include "workload/schedule.hpp"

namespace weft {
namespace {

/// Carries a real file from rank 0 to rank 1, in one message. Each packet says where its bytes
/// belong, so the receiver may place them in any order.
class FileTransfer final : public Workload {
 public:
  FileTransfer(HostId src, HostId dst, std::vector<std::byte> bytes, std::string destination,
               const Repetition& repetition)
      : hosts_{src, dst},
        bytes_(std::move(bytes)),
        destination_(std::move(destination)),
        repetition_(repetition),
        hashes_(hash_blocks(bytes_)) {}

  const std::vector<HostId>& hosts() const override { return hosts_; }
  std::unique_ptr<Program> program(std::size_t rank) const override {
    return std::make_unique<End>(*this, rank == 0);
  }
  bool is_collective() const override { return false; }
  bool waits_for_arrivals() const override { return true; }
  bool carries_bytes() const override { return true; }
  std::string destination() const override { return destination_; }

  Volume volume() const override { return {size().real(), 1, 1, 0}; }
  BandwidthBasis bandwidth_basis() const override { return {size()}; }
  void for_each_pair(const std::function<void(HostId, HostId)>& visit) const override {
    visit(hosts_[0], hosts_[1]);
  }
  void for_each_message(const std::function<void(const Messages&)>& visit) const override {
    visit({hosts_[0], hosts_[1], size()});
  }
  void for_each_burst(const std::function<void(const Burst&)>& visit) const override {
    visit({hosts_[0], hosts_[1], size()});
  }
  Time ideal(const IdealNetwork& network, std::int64_t iterations) const override {
    const Time once = repetition_.compute + network.completion(hosts_[0], hosts_[1], size());
    return (once + repetition_.barrier) * iterations - repetition_.barrier;
  }

 private:
  /// A wrong byte spoils the hash of a block this long.
  static constexpr Bytes kBlock = 4_KiB;

  class End final : public Program {
   public:
    End(const FileTransfer& job, bool sends) : job_(job), sends_(sends) {}

    void begin(RankContext& rank) override {
      if (sends_) rank.compute(job_.repetition_.compute, 0);
    }
    void on_computed(RankContext& rank, std::uint32_t /*token*/) override {
      rank.send({job_.hosts_[1], 0, job_.size(), job_.bytes_});
    }
    void on_sent(RankContext& rank, std::uint32_t /*token*/) override { rank.finish_iteration(); }
    void on_received(RankContext& rank, HostId /*from*/, std::uint32_t /*stream*/,
                     std::vector<std::byte> payload) override {
      rank.count_checked(job_.size(), job_.corrupt_bytes(payload));
      rank.deliver(std::move(payload));
      rank.finish_iteration();
    }

   private:
    const FileTransfer& job_;
    bool sends_;
  };

  static Extent block_of(std::span<const std::byte> bytes, std::size_t index) {
    return Extent{0_B, Bytes(std::ssize(bytes))}.stretch(static_cast<std::int64_t>(index), kBlock);
  }

  static std::vector<XXH64_hash_t> hash_blocks(std::span<const std::byte> bytes) {
    std::vector<XXH64_hash_t> hashes;
    while (block_of(bytes, hashes.size()).size > 0_B) {
      const Extent block = block_of(bytes, hashes.size());
      hashes.push_back(XXH3_64bits(bytes.data() + block.offset.count(),
                                   static_cast<std::size_t>(block.size.count())));
    }
    return hashes;
  }

  Bytes corrupt_bytes(std::span<const std::byte> received) const {
    const std::vector<XXH64_hash_t> found = hash_blocks(received);
    Bytes corrupt;
    for (std::size_t index = 0; index < hashes_.size(); ++index) {
      if (index >= found.size() || found[index] != hashes_[index]) {
        corrupt += block_of(bytes_, index).size;
      }
    }
    return corrupt;
  }

  Bytes size() const { return Bytes(std::ssize(bytes_)); }

  std::vector<HostId> hosts_;
  std::vector<std::byte> bytes_;
  std::string destination_;
  Repetition repetition_;
  std::vector<XXH64_hash_t> hashes_;
};

std::unique_ptr<Workload> build_file_transfer(const Value& job, const JobSite& site) {
  const HostId src = site.host(job["src"], "src");
  const HostId dst = site.host(job["dst"], "dst");
  if (src == dst) {
    refuse(job["dst"].where(), "the file would go from host {} to itself; change src or dst", src);
  }
  return std::make_unique<FileTransfer>(src, dst, site.files.bytes(job["path"], job["to"]),
                                        job["to"].given() ? job["to"].text() : "", site.repetition);
}

}  // namespace

void add_file_transfer(JobKinds& kinds) {
  kinds.add(
      {"file",
       "Carries the bytes of a real file, and checks them by hash",
       {param::host("src", "The sender").required(), param::host("dst", "The receiver").required(),
        param::path("path", "The file, of 512 MiB at most").required(),
        param::path("to", "Where what has arrived is written")}},
      build_file_transfer);
}

}  // namespace weft
