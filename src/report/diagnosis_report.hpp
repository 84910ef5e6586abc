// What `weft diagnose` reports.
#pragma once

#include <string>

#include "diagnosis/diagnosis.hpp"
#include "report/document.hpp"
#include "telemetry/counters/collected.hpp"

namespace weft {

/// Diagnoses each part, and keeps the most telling answer to each question.
Diagnosis diagnose(const Collected& collected);

namespace report {
/// It shows as much as was collected. For `Medium::text` it spares the work of the map and charts.
Document diagnosis_document(const Collected& collected, const Diagnosis& diagnosis, Medium medium);
}  // namespace report

std::string diagnosis_json(const Collected& collected, const Diagnosis& diagnosis);

}  // namespace weft
