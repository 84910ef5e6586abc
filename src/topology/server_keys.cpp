#include "topology/server_keys.hpp"

#include "core/gpus.hpp"
#include "settings/resolve.hpp"

namespace weft {
namespace {

constexpr std::int64_t kLargestDomain = 256;

Param nvlink_param() {
  return param::group(
      "nvlink", "The non-blocking stage between the GPUs of a server, or of a rack",
      {param::rate("rate", "",
                   "For each GPU and direction. By default it is that of `gpu`, or of an H100")
           .source("NCCL 2.30 rates each of an H100's 18 links at 20.6 GB/s"),
       param::time("delay", "600ns", "From one GPU to another")
           .range(1_ns, 1_s)
           .source("NCCL 2.30's NVLink hop under LL"),
       param::integer("domain", "",
                      "GPUs that share it. By default they are a server's, or the 72 of an NVL72 "
                      "rack where `gpu` is `gb200` or `gb300`")
           .range(1, kLargestDomain)});
}

std::uint32_t usual_domain(const Servers& servers) {
  const std::uint32_t rack = servers.gpu == nullptr ? 0 : servers.gpu->per_rack;
  return std::max(rack / servers.gpus, 1U) * servers.gpus;
}

Rate usual_nvlink(const Servers& servers) {
  return (servers.gpu == nullptr ? find_gpu("h100") : servers.gpu)->nvlink;
}

Rate usual_pcie(const Servers& servers) {
  return servers.gpu == nullptr ? Rate::max() : servers.gpu->pcie;
}

std::uint32_t count_or(const Value& count, std::uint32_t fallback) {
  return static_cast<std::uint32_t>(count.value_or(std::int64_t{fallback}));
}

}  // namespace

Params server_params() {
  std::vector<std::string> names;
  for (const Gpu& gpu : known_gpus()) names.emplace_back(gpu.name);
  return {param::word("gpu", "", names,
                      "The model of GPU. It puts the hosts in servers, and sets their NVLink, "
                      "their PCIe, NCCL's constants, and compute and memory"),
          param::integer("gpus_per_server", "",
                         "Runs of this many hosts share a server, and collectives then follow "
                         "NCCL. By default `gpu` decides, and `rail` otherwise has 8")
              .range(1, kLargestDomain),
          param::integer("nics_per_server", "",
                         "One for each GPU by default. With fewer, runs of GPUs share a NIC, "
                         "whose links are those of the first of them")
              .range(1, kLargestDomain),
          param::rate("pcie", "",
                      "What the host's bus carries between a NIC and GPU memory, each way. By "
                      "default it is that of `gpu`, and no limit without one"),
          nvlink_param().optional()};
}

Servers read_servers(const Value& topology, std::uint32_t usual_gpus) {
  Servers servers;
  if (topology["gpu"].given()) servers.gpu = find_gpu(topology["gpu"].text());
  servers.gpus = count_or(topology["gpus_per_server"],
                          servers.gpu == nullptr ? usual_gpus : servers.gpu->per_server);
  servers.pcie = topology["pcie"].value_or(usual_pcie(servers));
  if (servers.gpus == 0) {
    for (const char* key : {"nics_per_server", "nvlink"}) {
      if (!topology[key].given()) continue;
      refuse(topology[key].where(),
             "topology.{} applies only to servers; set topology.gpu or topology.gpus_per_server "
             "too, or remove it",
             key);
    }
    return {.pcie = servers.pcie};
  }
  const std::uint32_t nics = count_or(topology["nics_per_server"], servers.gpus);
  if (nics > servers.gpus || servers.gpus % nics != 0) {
    refuse(topology["nics_per_server"].where(),
           "topology.nics_per_server: {} GPUs cannot share {} NICs evenly; {}", servers.gpus, nics,
           nics > servers.gpus
               ? "count a GPU's ports as one NIC, and give their number as topology.planes"
               : "choose a number that divides gpus_per_server");
  }
  servers.gpus_per_nic = servers.gpus / nics;
  const Value nvlink = resolve(topology["nvlink"], nvlink_param(), "topology.nvlink");
  servers.nvlink_rate = nvlink["rate"].value_or(usual_nvlink(servers));
  servers.nvlink_delay = nvlink["delay"].time();
  servers.domain = count_or(nvlink["domain"], usual_domain(servers));
  if (servers.domain % servers.gpus != 0) {
    refuse(nvlink["domain"].where(),
           "topology.nvlink.domain: {} GPUs are no whole number of servers of {}; choose a "
           "multiple of gpus_per_server",
           servers.domain, servers.gpus);
  }
  return servers;
}

void write_servers(const Servers& servers, Value& topology) {
  if (servers.pcie != usual_pcie(servers)) topology.edit("pcie") = Value(servers.pcie);
  if (servers.gpus == 1 && servers.gpu == nullptr) return;
  if (servers.gpu != nullptr) topology.edit("gpu") = Value(std::string(servers.gpu->name));
  topology.edit("gpus_per_server") = Value(std::int64_t{servers.gpus});
  if (servers.gpus_per_nic > 1) {
    topology.edit("nics_per_server") = Value(std::int64_t{servers.nics()});
  }
  if (servers.nvlink_rate > Rate{} && servers.nvlink_rate != usual_nvlink(servers)) {
    topology.edit("nvlink").edit("rate") = Value(servers.nvlink_rate);
  }
  if (servers.domain > 1 && servers.domain != usual_domain(servers)) {
    topology.edit("nvlink").edit("domain") = Value(std::int64_t{servers.domain});
  }
}

}  // namespace weft
