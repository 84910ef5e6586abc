#include "scenario/comparison.hpp"

namespace weft {

Param cost_param() {
  return param::group("cost", "What a slowdown costs",
                      {param::number("gpu_hour", "", "Dollars for one GPU and hour"),
                       param::integer("gpus", "", "The GPUs that wait for the job")})
      .optional();
}

Param variants_param() {
  return param::table("variants", "For `compare`: named settings that change together",
                      param::patch("", ""));
}

}  // namespace weft
