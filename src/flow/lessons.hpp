// Runs a scale model as flows and as packets, and works out what that says of the full size.
#pragma once

#include <vector>

#include "flow/sampler.hpp"
#include "flow/scale_model.hpp"

namespace weft {

/// One for each of the model's groups. `packets` is what the sample should cost.
std::vector<Corrections::Lesson> learn_from(const ScaleModel& model, const Scenario& scenario,
                                            const Sampler& sampler, double packets);

}  // namespace weft
