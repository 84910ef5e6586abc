#include "report/causes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/spelling.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"

namespace weft::report {
namespace {

struct CauseWords {
  const char* cause;
  const char* phrase;
  const char* layers;  ///< of the map, with commas between them
  bool of_link = false;
};

constexpr std::array<CauseWords, 14> kCauseWords = {{
    {"degrading-link", "a degrading link", "Pre-FEC BER", true},
    {"lossy-link", "a lossy link", "Errors,Uncorrectable", true},
    {"slow-link", "a slow link", "Queue,Pauses", true},
    {"down-link", "a link that went down", "Load", true},
    {"down-switch", "a switch that went down", "Load"},
    {"plane-imbalance", "an imbalance between planes", "Load"},
    {"hash-collision", "flows hashed onto one link", "Queue", true},
    {"incast", "an incast", "Queue,Pauses"},
    {"pause-spreading", "spreading pauses", "Pauses,Credit waits"},
    {"reordering", "reordered packets", "Load"},
    {"slow-host", "a slow host", "Load"},
    {"cc-misconfigured", "misconfigured congestion control", "Queue"},
    {"deadlock", "a deadlock", "Pauses,Queue"},
    {"maintenance", "maintenance", "Load"},
}};

CauseWords words_for(const Finding& finding) {
  const auto* const known = std::ranges::find(kCauseWords, finding.cause, &CauseWords::cause);
  return known == kCauseWords.end() ? CauseWords{"", finding.cause.c_str(), ""} : *known;
}

}  // namespace

std::string phrase_of(const Finding& finding) {
  constexpr std::size_t kMostNamed = 4;
  const CauseWords words = words_for(finding);
  const std::vector<std::string>& where = finding.where;
  if (where.empty()) return words.phrase;
  if (words.of_link && where.size() == 2) {
    return fmt::format("{} between {} and {}", words.phrase, where[0], where[1]);
  }
  if (where.size() <= kMostNamed) {
    return fmt::format("{} at {}", words.phrase, fmt::join(where, ", "));
  }
  return fmt::format("{} at {}, {} and {} more", words.phrase, where[0], where[1],
                     where.size() - 2);
}

Tone tone_of(const Finding& finding) {
  return finding.cause == "degrading-link" ? Tone::warning : Tone::bad;
}

std::vector<std::string> layers_for(const Finding& finding) {
  return split(words_for(finding).layers, ',');
}

Section diagnosis_section(const Diagnosis& diagnosis, bool with_onsets) {
  Section section{"Diagnosis"};
  const std::size_t shown = std::min(diagnosis.findings.size(), kMostFindingsShown);
  for (std::size_t i = 0; i < shown; ++i) {
    const Finding& finding = diagnosis.findings[i];
    const bool late = with_onsets && finding.since > Time{};
    section.add(Verdict{.tone = i == 0 ? tone_of(finding) : Tone::warning,
                        .headline = fmt::format("{}. {}{}", i + 1, capitalised(phrase_of(finding)),
                                                late ? ", from " + rounded(finding.since) : ""),
                        .paragraphs = {finding.advice},
                        .points = finding.evidence});
  }
  if (shown < diagnosis.findings.size()) {
    section.add(
        Paragraph{fmt::format("There are {} more findings, which weft diagnose --json lists.",
                              diagnosis.findings.size() - shown)});
  }
  Table answers{{"Question", "What the telemetry says"}};
  for (const Answer& answer : diagnosis.answers) {
    answers.rows.push_back({answer.question, answer.text});
  }
  if (!answers.rows.empty()) section.add(std::move(answers));
  section.show_only_in(Medium::page);
  return section;
}

}  // namespace weft::report
