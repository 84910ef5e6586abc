// Works out a step's times and messages from a model.
#pragma once

#include "workload/training/model_setup.hpp"

namespace weft {

/// `job` gives the keys of its overlap. Refuses a message that is past the limit.
Recipe model_recipe(const ModelSetup& setup, const Value& job);

/// The share of the GPU's peak that the step's matrix products reach.
double product_efficiency(const ModelSetup& setup);

}  // namespace weft
