// What `weft compare --neighbours` reports.
#pragma once

#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/neighbours/neighbours.hpp"

namespace weft {

report::Document neighbours_document(const NeighbourStudy& study);
Json neighbours_json(const NeighbourStudy& study);

}  // namespace weft
