#pragma once

#include <string>

#include "diagnosis/diagnosis.hpp"
#include "formats/counters/collected.hpp"

/// What `weft diagnose` prints.
namespace weft {

/// Diagnoses each part, and keeps the most telling answer to each question.
Diagnosis diagnose(const Collected& collected);

std::string diagnosis_text(const Collected& collected, const Diagnosis& diagnosis);
/// The document of `weft diagnose --json`.
std::string diagnosis_json(const Collected& collected, const Diagnosis& diagnosis);

}  // namespace weft
