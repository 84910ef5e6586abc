#include "workload/nccl/settings.hpp"

#include <algorithm>
#include "settings/resolve.hpp"
#include "workload/nccl/costs.hpp"
#include "workload/program.hpp"

namespace weft {
namespace {

Param nccl_param() {
  return param::group(
      "nccl", "NCCL's settings, where hosts share servers",
      {param::word("protocol", "auto", {"auto", "simple", "ll", "ll128"},
                   "`NCCL_PROTO`. `auto` takes the one that NCCL would estimate to be fastest"),
       param::boolean("pxn", "true",
                      "A message for another rail crosses NVLink to that rail's NIC first"),
       param::boolean("split_qps", "false",
                      "`NCCL_IB_SPLIT_DATA_ON_QPS`: each message is split over the job's `qps`, "
                      "which otherwise take turns"),
       param::boolean(
           "nvls", "true",
           "`NCCL_NVLS_ENABLE`: NVLink's switch reduces and multicasts, where the GPU has that"),
       param::number("efficiency", "auto",
                     "The share of a NIC's rate at which NCCL feeds it. `auto` follows the GPU and "
                     "the collective")
           .range(0.01, 1)
           .or_word("auto")});
}

/// What is wrong for every collective of the job. Empty if nothing is.
std::string obstacle_to(Algorithm algorithm, const CollectiveSettings& settings) {
  if (algorithm == Algorithm::sharp && !settings.sharp) {
    return "needs switches that reduce, and NICs of one link each; set switch.sharp to true";
  }
  if ((algorithm == Algorithm::nvls || algorithm == Algorithm::nvls_tree) && !settings.nvls) {
    return "needs servers of Hopper or Blackwell GPUs, with nccl.nvls left on; set topology.gpu";
  }
  if (algorithm >= Algorithm::nvls &&
      settings.protocol.value_or(Protocol::simple) != Protocol::simple) {
    return "runs only under the protocol simple; remove nccl.protocol";
  }
  return "";
}

void read_nccl(const Value& job, CollectiveSettings& settings) {
  const Value nccl = resolve(job["nccl"], nccl_param(), "nccl");
  const std::string protocol = nccl["protocol"].text();
  if (protocol == "simple") settings.protocol = Protocol::simple;
  if (protocol == "ll") settings.protocol = Protocol::ll;
  if (protocol == "ll128") settings.protocol = Protocol::ll128;
  settings.pxn = nccl["pxn"].boolean();
  settings.nvls = nccl["nvls"].boolean() && costs_of(settings.servers).nvls.share > 0;
  if (nccl["efficiency"].text() != "auto") settings.efficiency = nccl["efficiency"].number();
  if (!nccl["split_qps"].boolean()) {
    settings.rotation = static_cast<std::uint32_t>(job["qps"].integer());
  }
}

}  // namespace

Params collective_params() {
  return {param::integer("channels", "auto",
                         "Parts of the data, each with connections of its own. `auto` is 1 or, "
                         "on servers, up to two for each NIC")
              .range(1, 64)
              .or_word("auto"),
          nccl_param().optional()};
}

Param algorithm_param(const std::vector<Algorithm>& choices) {
  std::vector<std::string> names{"auto"};
  for (std::size_t index = 0; index < kAlgorithmNames.size(); ++index) {
    if (choices.empty() || std::ranges::count(choices, static_cast<Algorithm>(index)) > 0) {
      names.emplace_back(kAlgorithmNames.at(index));
    }
  }
  return param::word("algorithm", "auto", names,
                     choices.empty()
                         ? "The schedule of the collectives that it suits. The others keep `auto`, "
                           "which on servers is NCCL's own choice"
                         : "The schedule. On servers `auto` is NCCL's own choice. Elsewhere it is "
                           "the ring, or `sharp` where the switches reduce");
}

CollectiveSettings read_collective_settings(const Value& job, const Servers& servers, Rate nic_rate,
                                            bool sharp) {
  CollectiveSettings settings{servers, nic_rate, sharp};
  if (job["channels"].is<std::int64_t>()) {
    settings.channels = static_cast<std::uint32_t>(job["channels"].integer());
  }
  if (has_servers(servers)) {
    read_nccl(job, settings);
  } else if (job["nccl"].given()) {
    refuse(job["nccl"].where(),
           "nccl applies only where hosts share servers; set topology.gpu, or remove it");
  }
  const Value& algorithm = job["algorithm"];
  if (!algorithm.given() || algorithm.text() == "auto") return settings;
  settings.algorithm = static_cast<Algorithm>(std::ranges::find(kAlgorithmNames, algorithm.text()) -
                                              kAlgorithmNames.begin());
  if (const std::string obstacle = obstacle_to(*settings.algorithm, settings); !obstacle.empty()) {
    refuse(algorithm.where(), "algorithm: {} {}, or choose auto", algorithm.text(), obstacle);
  }
  return settings;
}

}  // namespace weft
