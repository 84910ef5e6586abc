// How long work takes on each GPU, from its peaks and a few fitted constants.
#pragma once

#include "core/gpus.hpp"
#include "core/param.hpp"
#include "core/servers.hpp"
#include "settings/value.hpp"
#include "workload/model/work.hpp"

namespace weft {

/// `precision`, `attention`, `efficiency` and `kernels`, which apply with a `model`.
Params kernel_params();

class Kernels {
 public:
  /// Refuses a topology that names no GPU, and a precision that its GPU lacks.
  Kernels(const Value& job, const Servers& servers);

  const Gpu& gpu() const { return *gpu_; }
  bool is_fp8() const { return is_fp8_; }
  /// In the job's precision, in operations a second.
  double peak() const { return is_fp8_ ? gpu_->fp8_flops : gpu_->bf16_flops; }

  double seconds(const Work& work) const;
  /// The share of the peak that its matrix products reach.
  double efficiency(const Work& work) const;
  /// What computing loses to a collective that sends so many bytes beside it.
  double seconds_lost_to(double bytes) const;

 private:
  double seconds_at_peak(const Work& work) const;
  double seconds_of_products(const Work& work) const;

  const Gpu* gpu_;
  bool is_fp8_;
  std::optional<double> efficiency_;
  // Shares of the GPU's peaks.
  double bf16_ = 0;
  double fp8_ = 0;
  double attention_ = 0;
  double memory_ = 0;
  double operands_ = 0;
  double overlap_ = 0;
  Time launch_;
  Time routing_;
};

/// It stops at the end of weft's clock.
Time time_of_seconds(double seconds);

}  // namespace weft
