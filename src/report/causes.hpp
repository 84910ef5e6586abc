// The diagnosis, for readers of a page who do not know weft's names for causes.
#pragma once

#include "diagnosis/diagnosis.hpp"
#include "report/document.hpp"

namespace weft::report {

/// "a lossy link between leaf0 and spine3"
std::string phrase_of(const Finding& finding);
/// The names of the gauges that show it on the map, the best first.
std::vector<std::string> layers_for(const Finding& finding);

inline constexpr std::size_t kMostFindingsShown = 10;

/// Bad, unless nothing has been lost yet.
Tone tone_of(const Finding& finding);

/// The findings, and the answers to the standard questions.
Section diagnosis_section(const Diagnosis& diagnosis, bool with_onsets);

}  // namespace weft::report
