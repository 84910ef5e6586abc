// Words, tables and charts for the figures that only training and inference jobs have.
#pragma once

#include <array>

#include "report/document.hpp"
#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft::report {

struct NamedFigure {
  const char* key;
  const char* title;
};

/// They add up to a step. The first two are not communication.
inline constexpr auto kPartsOfAStep = std::to_array<NamedFigure>({
    {"compute_us", "Compute"},
    {"pipeline_bubble_us", "Pipeline bubble"},
    {"exposed_tp_us", "Tensor parallelism"},
    {"exposed_cp_us", "Context parallelism"},
    {"exposed_ep_us", "Expert parallelism"},
    {"exposed_pp_us", "Pipeline parallelism"},
    {"exposed_dp_us", "Data parallelism"},
});

/// For reading, by the unit that ends the figure's key.
std::string figure_text(std::string_view key, double value);

/// For the summary. Each begins with the job's name.
std::vector<std::string> figure_lines(const JobResult& job);
/// For the verdict of a page. Empty for most kinds of job.
std::vector<KeyFigure> key_figures(const JobResult& job);

/// Where each training job's step went, and a timeline of the first one's stages.
Section training_section(const Scenario& scenario, const Results& results);
Section inference_section(const Results& results);

}  // namespace weft::report
