#include "topology/nvlink.hpp"

#include "core/resolve.hpp"

namespace weft {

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
