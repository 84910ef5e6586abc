#include "workload/nccl/settings.hpp"

#include "settings/resolve.hpp"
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
       param::number("efficiency", "0.95", "The share of a NIC's rate at which NCCL feeds it")
           .range(0.01, 1)
           .source("Fitted to published all-reduce runs of 16 A100s")});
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

Param algorithm_param() {
  return param::word("algorithm", "ring", {"ring", "tree", "halving-doubling", "auto"},
                     "The schedule of an all-reduce. `auto` is the ring or, on servers, NCCL's "
                     "choice of ring or tree");
}

CollectiveSettings read_collective_settings(const Value& job, const Servers& servers,
                                            Rate nic_rate) {
  CollectiveSettings settings{servers, nic_rate};
  const std::string algorithm = job["algorithm"].given() ? job["algorithm"].text() : "ring";
  if (algorithm == "tree") settings.algorithm = Algorithm::tree;
  if (algorithm == "halving-doubling") settings.algorithm = Algorithm::halving_doubling;
  if (algorithm == "ring") settings.algorithm = Algorithm::ring;
  if (job["channels"].is<std::int64_t>()) {
    settings.channels = static_cast<std::uint32_t>(job["channels"].integer());
  }
  if (!has_servers(servers)) {
    if (!job["nccl"].given()) return settings;
    refuse(
        job["nccl"].where(),
        "nccl applies only where hosts share servers; use a topology of kind rail, or remove it");
  }
  const Value nccl = resolve(job["nccl"], nccl_param(), "nccl");
  const std::string protocol = nccl["protocol"].text();
  if (protocol == "simple") settings.protocol = Protocol::simple;
  if (protocol == "ll") settings.protocol = Protocol::ll;
  if (protocol == "ll128") settings.protocol = Protocol::ll128;
  settings.pxn = nccl["pxn"].boolean();
  settings.efficiency = nccl["efficiency"].number();
  if (!nccl["split_qps"].boolean()) {
    settings.rotation = static_cast<std::uint32_t>(job["qps"].integer());
  }
  return settings;
}

}  // namespace weft
