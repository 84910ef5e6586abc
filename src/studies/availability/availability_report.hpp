// What `weft availability` reports.
#pragma once

#include <iosfwd>

#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/availability/availability.hpp"

namespace weft {

inline constexpr const char* kCausesColumns =
    "run,cause,effect,events,restarts,lost_share,lost_gpu_hours,dollars";

report::Document availability_document(const AvailabilityStudy& study);
Json availability_json(const AvailabilityStudy& study);
void write_causes_csv(std::ostream& out, const AvailabilityStudy& study);

}  // namespace weft
