// Reads a model from its name, a Hugging Face `config.json`, or that file's keys.
#pragma once

#include "core/param.hpp"
#include "settings/value.hpp"
#include "workload/model/model.hpp"

namespace weft {

Param model_param();

/// From the resolved value of that key.
Transformer read_model(const Value& model);

}  // namespace weft
