#include "studies/replay/log_settings.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace weft {
namespace {

/// NCCL takes a list, or one of what to leave out. Only a single name settles anything.
Changes one_of(const std::string& key, const std::string& value,
               const std::map<std::string, std::string>& names) {
  const auto found = names.find(lower_case(value));
  return found == names.end() ? Changes{} : Changes{{key, found->second}};
}

Changes job_changes_for(const std::string& variable, const std::string& value) {
  if (variable == "NCCL_ALGO") {
    return one_of("algorithm", value,
                  {{"ring", "ring"},
                   {"tree", "tree"},
                   {"nvls", "nvls"},
                   {"nvlstree", "nvls-tree"},
                   {"collnet", "sharp"},
                   {"collnetdirect", "sharp"},
                   {"collnetchain", "sharp"},
                   {"pat", "pat"}});
  }
  if (variable == "NCCL_PROTO") {
    return one_of("nccl.protocol", value, {{"simple", "simple"}, {"ll", "ll"}, {"ll128", "ll128"}});
  }
  int number = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), number).ec != std::errc()) {
    return {};
  }
  if (variable == "NCCL_NVLS_ENABLE" && number == 0) return {{"nccl.nvls", false}};
  if (variable == "NCCL_PXN_DISABLE" && number != 0) return {{"nccl.pxn", false}};
  if (variable == "NCCL_IB_SPLIT_DATA_ON_QPS" && number != 0) return {{"nccl.split_qps", true}};
  if (variable == "NCCL_IB_QPS_PER_CONNECTION" && number > 1) return {{"qps", number}};
  return {};
}

}  // namespace

const Gpu* gpu_called(std::string_view product) {
  std::string name = lower_case(product);
  std::ranges::replace(name, '-', ' ');
  const Gpu* gpu = nullptr;
  for (const std::string& word : split(name, ' ')) {
    // Cards in slots have NVLink only in pairs, if at all.
    if (word == "pcie" || word == "nvl") return nullptr;
    if (gpu == nullptr) gpu = find_gpu(word);
  }
  return gpu;
}

std::vector<LoggedSetting> logged_settings(const NcclRun& run, const Value& fabric) {
  // The map's order would put NCCL_ALGO before the SHARP that it may need.
  std::vector<LoggedSetting> settings;
  const auto collnet = run.environment.find("NCCL_COLLNET_ENABLE");
  if (collnet != run.environment.end() && !fabric["switch"]["sharp"].given() &&
      collnet->second == "1") {
    settings.push_back({"NCCL_COLLNET_ENABLE=1", {}, {{"switch.sharp", true}}});
  }
  for (const auto& [variable, value] : run.environment) {
    Changes changes = job_changes_for(variable, value);
    if (!changes.empty()) {
      settings.push_back({fmt::format("{}={}", variable, value), std::move(changes)});
    }
  }
  return settings;
}

Time launch_floor(const NcclRun& run) {
  constexpr Time kForEightGpus = 35_us;
  return run.gpus_per_process > 1 ? kForEightGpus * run.gpus_per_process / 8 : Time{};
}

}  // namespace weft
