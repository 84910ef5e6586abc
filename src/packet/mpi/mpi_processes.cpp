// A module of its own, which weft loads only under mpiexec: MPI's libraries take longer to load
// than a small run takes.
#include <mpi.h>

#include <thread>

#include "core/processes.hpp"

namespace weft {
namespace {

class MpiProcesses final : public Processes {
 public:
  MpiProcesses() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  }
  MpiProcesses(const MpiProcesses&) = delete;
  MpiProcesses& operator=(const MpiProcesses&) = delete;
  /// After an error the others would wait for ever. A process that leaves without a word has the
  /// launcher end them.
  ~MpiProcesses() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  unsigned count() const override { return static_cast<unsigned>(count_); }
  unsigned rank() const override { return static_cast<unsigned>(rank_); }

  std::vector<std::string> exchange(std::vector<std::string> outgoing) override {
    std::vector<std::uint64_t> sending;
    sending.reserve(count());
    for (const std::string& bytes : outgoing) sending.push_back(bytes.size());
    std::vector<std::uint64_t> receiving(count());
    MPI_Ialltoall(sending.data(), 1, MPI_UINT64_T, receiving.data(), 1, MPI_UINT64_T,
                  MPI_COMM_WORLD, &requests_.emplace_back());
    wait();
    std::vector<std::string> incoming(count());
    for (unsigned peer = 0; peer < count(); ++peer) {
      incoming[peer].resize(receiving[peer]);
      in_pieces(MPI_Irecv, incoming[peer], peer);
      in_pieces(MPI_Isend, outgoing[peer], peer);
    }
    wait();
    return incoming;
  }

 private:
  /// MPI counts bytes in an int.
  template <class Start>
  void in_pieces(Start start, std::string& bytes, unsigned peer) {
    constexpr std::size_t kPiece = 1U << 30;
    for (std::size_t done = 0; done < bytes.size(); done += kPiece) {
      start(bytes.data() + done, static_cast<int>(std::min(kPiece, bytes.size() - done)), MPI_BYTE,
            static_cast<int>(peer), 0, MPI_COMM_WORLD, &requests_.emplace_back());
    }
  }

  /// MPI_Waitall spins, which is ruinous where ranks outnumber cores.
  void wait() {
    std::vector<MPI_Status> statuses(requests_.size());
    for (int done = 0;; std::this_thread::yield()) {
      MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, statuses.data());
      if (done != 0) break;
    }
    requests_.clear();
  }

  int count_ = 1;
  int rank_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace
}  // namespace weft

extern "C" weft::Processes* weft_join_mpi() { return new weft::MpiProcesses(); }
