// What `weft tune` reports.
#pragma once

#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/tune/tune.hpp"

namespace weft {

report::Document tune_document(const Tuning& tuning);
Json tune_json(const Tuning& tuning);

}  // namespace weft
