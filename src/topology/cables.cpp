#include "topology/cables.hpp"

#include <cmath>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "settings/resolve.hpp"

namespace weft {
namespace {

constexpr double kMetresPerSecond = 1.98e8;

}  // namespace

Params cable_params(const std::string& rate, const std::string& delay) {
  return {param::rate("rate", rate, "The rate in each direction"),
          param::time("delay", delay, "The one-way propagation delay")
              .range(0_ps, 1_s)
              .instead_of("length"),
          param::length("length", "The cable's length, at 1.98e8 m/s")
              .range(0, 1e8)
              .instead_of("delay")};
}

Cable read_cable(const Value& keys, Cable inherited) {
  Cable cable{keys["rate"].value_or(inherited.rate), keys["delay"].value_or(inherited.delay)};
  if (keys["length"].given()) {
    cable.delay =
        Time(std::llround(parse_metres(keys["length"].text()) / kMetresPerSecond * (1_s).real()));
  }
  return cable;
}

void check_fabric_size(const Where& where, double hosts, double switches, double links) {
  const auto check = [&where](double count, std::int64_t limit, const char* what) {
    if (count <= static_cast<double>(limit)) return;
    refuse(where, "topology: {:.0f} {} are past the limit of {}; use a smaller fabric", count, what,
           with_commas(limit));
  };
  check(hosts, limits::kHosts, "hosts");
  check(switches, limits::kSwitches, "switches");
  check(links, limits::kLinks, "links");
}

Param gpus_per_server_param(const std::string& fallback) {
  return param::integer("gpus_per_server", fallback,
                        "Runs of this many hosts share a server and its NVLink. Collectives then "
                        "follow NCCL")
      .range(1, 256);
}

Param nvlink_param() {
  return param::group(
      "nvlink", "The non-blocking stage between a server's GPUs",
      {param::rate("rate", "2960Gbps",
                   "For each GPU and direction: 1920Gbps on A100, 2960Gbps on H100, 5760Gbps on "
                   "Blackwell")
           .source("NCCL 2.30 rates each of an H100's 18 links at 20.6 GB/s"),
       param::time("delay", "600ns", "From one GPU to another")
           .range(1_ns, 1_s)
           .source("NCCL 2.30's NVLink hop under LL")});
}

Servers read_servers(const Value& topology) {
  if (!topology["gpus_per_server"].given()) return {};
  const Value nvlink = resolve(topology["nvlink"], nvlink_param(), "topology.nvlink");
  return {static_cast<std::uint32_t>(topology["gpus_per_server"].integer()), nvlink["rate"].rate(),
          nvlink["delay"].time()};
}

}  // namespace weft
