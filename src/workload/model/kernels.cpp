#include "workload/model/kernels.hpp"

#include <algorithm>
#include <array>

#include "core/limits.hpp"
#include "settings/resolve.hpp"

namespace weft {
namespace {

struct KernelShares {
  std::string_view gpu;
  double bf16 = 0;
  double fp8 = 0;
  double attention = 0;
  double memory = 0;
};

// bench/training.py fits these to published steps. docs/training.md says which are only assumed.
constexpr auto kKernelShares = std::to_array<KernelShares>({
    {"a100", 0.78, 0, 0.5, 0.84},
    {"h100", 0.65, 0.61, 0.51, 0.61},
    {"h200", 0.65, 0.61, 0.51, 0.61},
    {"h800", 0.65, 0.61, 0.51, 0.61},
    {"b200", 0.54, 0.52, 0.44, 0.72},
    {"gb200", 0.54, 0.53, 0.45, 0.72},
    {"gb300", 0.74, 0.71, 0.61, 0.72},
    {"mi300x", 0.45, 0.42, 0.3, 0.6},
});

Param kernels_param() {
  const auto share = [](const char* key, const char* fallback, const char* help) {
    return param::number(key, fallback, help).range(0.01, 1);
  };
  return param::group(
      "kernels", "The constants of the compute model. Those without a default follow the GPU",
      {share("bf16", "", "The share of the BF16 peak at which a matrix product computes"),
       share("fp8", "", "The same in FP8"),
       share("attention", "", "The share of the BF16 peak at which fused attention computes"),
       share("memory", "", "The share of the memory's rate that other kernels reach"),
       param::number("operands", "0.75",
                     "What a product loses to its operands, over the time that memory needs to "
                     "move them")
           .range(0, 10),
       param::number("overlap", "0.23",
                     "What computing loses to a collective beside it, over the time that NVLink "
                     "needs for its bytes")
           .range(0, 10),
       param::time("launch", "27us", "What each matrix product takes however small it is")
           .range(Time{}, 1_s),
       param::time("routing", "250us", "What a pass through a layer spends on choosing experts")
           .range(Time{}, 1_s)});
}

double in_bytes_a_second(Rate rate) { return rate.real() / 8; }

}  // namespace

Params kernel_params() {
  return {param::word("precision", "bf16", {"bf16", "fp8"}, "That of the layers' matrix products")
              .only_with("model"),
          param::word("attention", "flash", {"flash", "plain"},
                      "`flash` is one fused kernel, and `plain` keeps the scores in memory")
              .only_with("model"),
          param::number("efficiency", "auto",
                        "The share of the GPU's peak that its matrix products reach. `auto` "
                        "estimates it from their shapes")
              .range(0.001, 1)
              .or_word("auto")
              .only_with("model"),
          kernels_param().optional().only_with("model")};
}

Kernels::Kernels(const Value& job, const Servers& servers)
    : gpu_(servers.gpu),
      is_fp8_(job["precision"].text() == "fp8"),
      efficiency_(job["efficiency"].if_is<double>()) {
  if (gpu_ == nullptr) {
    refuse(job["model"].where(), "a model's times depend on the GPU; set topology.gpu, like h100");
  }
  if (peak() == 0) {
    refuse(job["precision"].where(), "precision: the {} has no FP8; use bf16", gpu_->name);
  }
  const auto* const usual = std::ranges::find(kKernelShares, gpu_->name, &KernelShares::gpu);
  WEFT_CHECK(usual != kKernelShares.end(), "the {} has no constants for its kernels", gpu_->name);
  const Value keys = resolve(job["kernels"], kernels_param(), "kernels");
  bf16_ = keys["bf16"].value_or(usual->bf16);
  fp8_ = keys["fp8"].value_or(usual->fp8);
  attention_ = keys["attention"].value_or(usual->attention);
  memory_ = keys["memory"].value_or(usual->memory);
  operands_ = keys["operands"].number();
  overlap_ = keys["overlap"].number();
  launch_ = keys["launch"].time();
  routing_ = keys["routing"].time();
}

double Kernels::seconds_at_peak(const Work& work) const {
  return work.flops / peak() + (work.bf16_flops + work.flash_flops) / gpu_->bf16_flops;
}

double Kernels::seconds_of_products(const Work& work) const {
  if (efficiency_) return seconds_at_peak(work) / *efficiency_;
  return work.flops / (peak() * (is_fp8_ ? fp8_ : bf16_)) +
         (work.bf16_flops / bf16_ + work.flash_flops / attention_) / gpu_->bf16_flops +
         work.operand_bytes * operands_ / in_bytes_a_second(gpu_->memory_rate) +
         work.products * (launch_ / 1_s);
}

double Kernels::seconds(const Work& work) const {
  return seconds_of_products(work) +
         work.other_bytes / (in_bytes_a_second(gpu_->memory_rate) * memory_) +
         work.routings * (routing_ / 1_s);
}

double Kernels::efficiency(const Work& work) const {
  return efficiency_.value_or(seconds_at_peak(work) / seconds_of_products(work));
}

double Kernels::seconds_lost_to(double bytes) const {
  return overlap_ * bytes / in_bytes_a_second(gpu_->nvlink);
}

Time time_of_seconds(double seconds) {
  return (1_s).scaled(std::min(seconds, limits::kHorizon / 1_s));
}

}  // namespace weft
