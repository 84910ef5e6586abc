// What a comparison shows of the figures that only training and inference jobs have.
#pragma once

#include "report/document.hpp"
#include "studies/compare/compare.hpp"

namespace weft {

std::optional<double> kind_figure(const JobFigures& run, std::string_view key);
/// Over the seeds, if each has it.
std::optional<double> mean_kind_figure(const ComparedRow& row, std::string_view key);
/// The keys of those that any row has.
std::vector<std::string> kind_figure_keys(const Comparison& comparison);

/// Tables of each row's step and its parts, and of its requests' times.
std::vector<report::Block> kind_tables(const Comparison& comparison);
/// The parts of the rows' steps that are not computing, if they have steps.
std::optional<report::Chart> step_losses_chart(const std::vector<const ComparedRow*>& rows);

}  // namespace weft
