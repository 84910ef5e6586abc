#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/quantity_text.hpp"
#include "core/spelling.hpp"

namespace weft {

std::string table_text(const html::Table& table) {
  std::vector<std::vector<html::Cell>> rows = table.rows;
  rows.emplace(rows.begin());
  for (const std::string& title : table.header) {
    rows[0].emplace_back(title.size() > 1 && std::islower(title[1] & 0x7f) != 0
                             ? lower_case(title.substr(0, 1)) + title.substr(1)
                             : title);
  }
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, printable(row[column].text).size());
    const bool to_the_right = html::holds_numbers(table, column);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const std::string text = printable(rows[index][column].text);
      lines[index] +=
          to_the_right ? fmt::format("{:>{}}  ", text, width) : fmt::format("{:{}}  ", text, width);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string paragraph_text(const std::string& text, const std::string& lead) {
  constexpr std::size_t kWidth = 100;
  std::string indent = lead;
  std::string wrapped;
  std::string line;
  for (const std::string& word : split(printable(text), ' ')) {
    if (!line.empty() && indent.size() + line.size() + 1 + word.size() > kWidth) {
      wrapped += indent + std::exchange(line, "") + '\n';
      indent.assign(lead.size(), ' ');
    }
    line += line.empty() ? word : ' ' + word;
  }
  return wrapped + indent + line + '\n';
}

std::string verdict_text(const html::Verdict& verdict) {
  std::string text = paragraph_text(verdict.headline + '.');
  for (const std::string& paragraph : verdict.paragraphs) text += paragraph_text(paragraph);
  for (const std::string& point : verdict.points) text += paragraph_text(point, "- ");
  return text;
}

double rounded_dollars(double dollars) {
  if (dollars < 100) return std::round(dollars * 100) / 100;
  const double digit = std::max(std::pow(10, std::floor(std::log10(dollars)) - 3), 1.0);
  return std::round(dollars / digit) * digit;
}

std::string dollars_text(double dollars) {
  constexpr double kMostInDigits = 1e15;
  const double sum = rounded_dollars(dollars);
  if (sum >= kMostInDigits) return fmt::format("${:.4g}", sum);
  return sum == std::round(sum) ? '$' + with_commas(std::llround(sum))
                                : fmt::format("${:.2f}", sum);
}

std::string percent_text(double share) {
  return fmt::format("{:.{}f}%", 100 * share, std::abs(share) < 0.9995 ? 1 : 0);
}

std::string microseconds_text(double microseconds) {
  return microseconds == 0 ? "0 us" : rounded((1_us).scaled(microseconds));
}

std::string cost_basis_text(const CostRates& rates, double communication_share) {
  const std::string price =
      fmt::format("The price is for {} GPU{} at {} an hour", with_commas(rates.gpus),
                  rates.gpus == 1 ? "" : "s", dollars_text(rates.gpu_hour));
  if (communication_share < 1) {
    return fmt::format("{}, and counts the whole step, of which exposed communication is {}.",
                       price, percent_text(communication_share));
  }
  return price +
         ". Communication is 100% of the step, so it is an upper bound: give the job its compute "
         "time for a real one.";
}

}  // namespace weft
