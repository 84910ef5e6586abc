#include "packet/live/slowdown.hpp"

#include <sched.h>

#include <set>

#include "packet/cabling.hpp"
#include "packet/frames/datagram.hpp"
#include "packet/live/lifespan.hpp"
#include "packet/live/link_socket.hpp"

namespace weft {
namespace {

WallTime time_a_datagram(Bytes payload) {
  constexpr int kRounds = 100;
  const auto [near, far] = LinkSocket::pair();
  DatagramCodec codec({{0}}, 1, 1);
  ByteString buffer(LinkSocket::kLargestDatagram);
  const Packet packet;
  std::vector<WallTime> times;
  for (int round = 0; round < kRounds; ++round) {
    const WallClock::time_point began = WallClock::now();
    near.send(codec.encode({packet, nullptr, payload}, {}));
    if (const auto datagram = far.receive(buffer)) codec.decode(*datagram, {});
    times.push_back(WallClock::now() - began);
  }
  std::ranges::sort(times);
  return times[kRounds / 2];
}

WallTime time_waking() {
  constexpr int kNaps = 20;
  constexpr std::chrono::microseconds kNap(500);
  WallTime worst{};
  for (int nap = 0; nap < kNaps; ++nap) {
    const WallClock::time_point began = WallClock::now();
    wait_for({}, kNap);
    worst = std::max<WallTime>(worst, WallClock::now() - began - kNap);
  }
  return worst;
}

/// In a second of scenario time, if every host of a job sends at its line rate by the longest path.
double datagrams_per_second(const Scenario& scenario) {
  std::set<HostId> busy;
  for (const Job& job : scenario.jobs) {
    busy.insert(job.workload->hosts().begin(), job.workload->hosts().end());
  }
  double bits = 0;
  for (const HostId host : busy) bits += scenario.graph.total_rate(host).real();
  const int links = 2 * std::max(std::ranges::max(scenario.graph.heights()), 1);
  return bits / 8 / scenario.largest_frame.real() * links;
}

Time shortest_flight(const Scenario& scenario) {
  Time shortest = kNever;
  for (NodeId node = 0; node < scenario.graph.nodes(); ++node) {
    for (const PortTerms& port : port_terms(scenario, node)) {
      shortest = std::min(shortest, flight_time(scenario, port));
    }
  }
  return shortest;
}

/// The first of 1, 2, 5, 10, 20, ... that is no less.
double round_up(double least) {
  for (std::int64_t decade = 1;; decade *= 10) {
    for (const std::int64_t digit : {1, 2, 5}) {
      if (const auto value = static_cast<double>(digit * decade); value >= least) return value;
    }
  }
}

}  // namespace

MachineSpeed measure_machine(const Scenario& scenario) {
  cpu_set_t allowed;
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "sched_getaffinity");
  return {time_a_datagram(scenario.largest_frame), time_waking(),
          static_cast<unsigned>(CPU_COUNT(&allowed))};
}

double choose_slowdown(const Scenario& scenario, const MachineSpeed& machine) {
  using Seconds = std::chrono::duration<double>;
  // Waking two processes and running the node cost some times what the datagram itself does, and
  // the cores should be idle half of the time.
  constexpr double kCostFactor = 16;
  constexpr unsigned kUsefulCores = 4;  // the busiest switch is one process
  constexpr std::chrono::milliseconds kLeastSlack(10);
  const double to_carry = datagrams_per_second(scenario) * kCostFactor *
                          Seconds(machine.per_datagram).count() /
                          std::min(machine.cores, kUsefulCores);
  const Seconds slack = std::max<WallTime>(machine.oversleep * 4, kLeastSlack);
  return round_up(std::max(to_carry, slack.count() / (shortest_flight(scenario) / 1_s)));
}

}  // namespace weft
