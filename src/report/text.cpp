#include "report/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/spelling.hpp"

namespace weft::report {
namespace {

std::string text_of(const Paragraph& paragraph) {
  return wrapped(paragraph.lead, split(paragraph.text, ' '), paragraph.lead.size());
}

std::string text_of(const Line& line) { return printable(line.text) + '\n'; }

std::string text_of(const LabelledLines& lines) {
  constexpr std::size_t kIndent = 15;
  std::string text;
  for (auto [label, items, run_on] : lines.entries) {
    label.resize(kIndent, ' ');
    if (run_on && !items.empty()) {
      for (std::string& item : items) item += ',';
      text += wrapped(label, items, kIndent);
      text.erase(text.rfind(','), 1);
      continue;
    }
    for (const std::string& item : items) {
      text += wrapped(std::exchange(label, std::string(kIndent, ' ')), {item}, kIndent);
    }
  }
  return text;
}

std::string text_of(const Verdict& verdict) {
  std::string text = text_of(Paragraph{verdict.headline + '.'});
  for (const std::string& paragraph : verdict.paragraphs) text += text_of(Paragraph{paragraph});
  for (const std::string& point : verdict.points) text += text_of(Paragraph{point, "- "});
  return text;
}

/// "Time" becomes "time", and "NIC" stays.
std::string without_capital(const std::string& title) {
  const bool is_word = title.size() > 1 && std::islower(title[1] & 0x7f) != 0;
  return is_word ? lower_case(title.substr(0, 1)) + title.substr(1) : title;
}

std::string text_of(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + (table.header_in_text ? 1 : 0));
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    std::vector<std::string> cells;
    if (table.header_in_text) cells.push_back(printable(without_capital(column.title)));
    for (const std::vector<Cell>& row : table.rows) cells.push_back(printable(row[index].text));
    std::size_t widest = 0;
    for (const std::string& cell : cells) widest = std::max(widest, cell.size());
    const auto layout = fmt::runtime(table.aligns_right(index) ? "{:>{}}" : "{:{}}");
    for (std::size_t row = 0; row < cells.size(); ++row) {
      lines[row].append(index == 0 ? 0 : column.gap, ' ');
      lines[row] += fmt::format(layout, cells[row], column.width > 0 ? column.width : widest);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string text_of(const Code& code) { return fmt::format("# {}\n{}", code.title, code.text); }

/// Adds the section as one piece, but starts another where a table or code follows its like.
void add_pieces(std::vector<std::string>& pieces, const Section& section) {
  const Block::Content* previous = nullptr;
  for (const Block& block : section.blocks) {
    const auto add = [&]<class Part>(const Part& part) {
      if constexpr (requires { text_of(part); }) {
        constexpr bool kSetOff = std::same_as<Part, Table> || std::same_as<Part, Code>;
        if (previous == nullptr || (kSetOff && std::holds_alternative<Part>(*previous))) {
          pieces.emplace_back();
        }
        pieces.back() += text_of(part);
        previous = &block.content;
      }
    };
    if (block.medium != Medium::page) std::visit(add, block.content);
  }
}

}  // namespace

std::string wrapped(const std::string& lead, const std::vector<std::string>& words,
                    std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  std::string text;
  std::string margin = lead;
  std::string line;
  for (const std::string& raw : words) {
    const std::string word = printable(raw);
    if (!line.empty() && margin.size() + line.size() + 1 + word.size() > kWidth) {
      text += std::exchange(margin, std::string(indent, ' ')) + std::exchange(line, "") + '\n';
    }
    line += line.empty() ? word : ' ' + word;
  }
  return text + margin + line + '\n';
}

std::string as_text(const Document& document) {
  using enum Document::Frame;
  std::vector<std::string> pieces;
  if (document.partial) {
    pieces.emplace_back("Partial: weft was interrupted, and shows only what had finished.\n");
  }
  if (document.frame != none) {
    pieces.push_back(text_of(Line{document.title + ": " + document.subtitle}));
  }
  if (document.frame == verdict_first) pieces.push_back(text_of(document.verdict));
  for (const Section& section : document.sections) add_pieces(pieces, section);
  if (document.frame == verdict_last) pieces.push_back(text_of(document.verdict));
  return fmt::to_string(fmt::join(pieces, "\n"));
}

}  // namespace weft::report
