#include "report/html/page.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <kainjow/mustache.hpp>
#include <ostream>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "report/html/assets.hpp"
#include "report/html/script_data.hpp"

namespace weft::report {
namespace {

using Fields = kainjow::mustache::data;

Fields fields(std::initializer_list<std::pair<const char*, Fields>> members) {
  Fields object;
  for (const auto& [name, value] : members) object.set(name, value);
  return object;
}

template <class Item, class Convert>
Fields list_of(const std::vector<Item>& items, Convert convert) {
  Fields list(Fields::type::list);
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Fields plain_text(const std::string& text) { return printable(text); }

/// False if empty, so that the template can leave its element out.
Fields optional_text(const std::string& text) {
  return text.empty() ? Fields(false) : plain_text(text);
}

Fields tone_name(Tone tone) {
  static constexpr std::array kNames = {"plain", "good", "warning", "bad"};
  return kNames.at(static_cast<std::size_t>(tone));
}

Fields verdict_fields(const Verdict& verdict) {
  const auto figure = [](const KeyFigure& one) {
    return fields({{"label", plain_text(one.label)},
                   {"value", plain_text(one.value)},
                   {"note", optional_text(one.note)}});
  };
  return fields({{"tone", tone_name(verdict.tone)},
                 {"headline", plain_text(verdict.headline)},
                 {"paragraphs", list_of(verdict.paragraphs, plain_text)},
                 {"has_figures", !verdict.figures.empty()},
                 {"figures", list_of(verdict.figures, figure)},
                 {"has_points", !verdict.points.empty()},
                 {"points", list_of(verdict.points, plain_text)}});
}

Fields table_fields(const Table& table) {
  std::vector<Cell> header;
  std::vector<bool> numbers;
  for (const Column& column : table.columns) {
    numbers.push_back(table.aligns_right(header.size()));
    header.emplace_back(column.title);
  }
  const auto row = [&numbers](const std::vector<Cell>& cells) {
    std::size_t column = 0;
    const auto cell = [&](const Cell& one) {
      const bool number = numbers[column++];
      return fields({{"text", plain_text(one.text)},
                     {"number", number},
                     {"tone", one.tone == Tone::plain ? Fields(false) : tone_name(one.tone)}});
    };
    return fields({{"cells", list_of(cells, cell)}});
  };
  return fields({{"caption", optional_text(table.caption)},
                 {"header", row(header)},
                 {"rows", list_of(table.rows, row)}});
}

Fields labelled_fields(std::vector<LabelledLines::Entry> entries) {
  std::erase_if(entries, [](const auto& entry) { return entry.items.empty(); });
  const auto entry = [](LabelledLines::Entry one) {
    if (one.run_on) one.items = {fmt::to_string(fmt::join(one.items, ", "))};
    return fields({{"label", plain_text(one.label)}, {"items", list_of(one.items, plain_text)}});
  };
  return entries.empty() ? Fields(false) : Fields("entries", list_of(entries, entry));
}

/// Each kind of block has a part of the template to itself.
struct BlockFields {
  Fields operator()(const Paragraph& paragraph) const {
    return {"paragraph", plain_text(paragraph.text)};
  }
  Fields operator()(const Line& line) const { return {"paragraph", plain_text(line.text)}; }
  Fields operator()(const LabelledLines& lines) const {
    return {"labelled", labelled_fields(lines.entries)};
  }
  Fields operator()(const Verdict& verdict) const { return {"verdict", verdict_fields(verdict)}; }
  Fields operator()(const Table& table) const { return {"table", table_fields(table)}; }
  Fields operator()(const FabricMap& map) const {
    return {"map", fields({{"json", map.json}, {"skips", script_text(skips_json(map.skips))}})};
  }
  Fields operator()(const Code& code) const {
    return {"code", fields({{"caption", optional_text(code.title)}, {"text", code.text}})};
  }
  Fields operator()(const Chart& chart) const {
    return {"chart", fields({{"caption", plain_text(chart.title)},
                             {"note", optional_text(chart.note)},
                             {"wide", chart.wide},
                             {"json", script_text(chart_json(chart))}})};
  }
};

void add_section(kainjow::mustache::list& sections, const Section& section) {
  kainjow::mustache::list blocks;
  for (const Block& block : section.blocks) {
    if (block.medium != Medium::text) blocks.push_back(std::visit(BlockFields(), block.content));
  }
  if (blocks.empty()) return;
  sections.push_back(fields({{"number", std::to_string(sections.size())},
                             {"heading", optional_text(section.title)},
                             {"blocks", blocks}}));
}

Verdict partial_verdict(Verdict verdict) {
  verdict.headline.insert(0, "Partial results: ");
  verdict.paragraphs.insert(verdict.paragraphs.begin(),
                            "weft was interrupted, and this page shows only what had finished.");
  if (verdict.tone != Tone::bad) verdict.tone = Tone::warning;
  return verdict;
}

std::string page_signature(const std::string& command) {
  return fmt::format("<!DOCTYPE html>\n<!-- Written by weft {} -->\n", command);
}

}  // namespace

OutputFile page_file(const std::string& command, std::function<Document()> document) {
  return {"report.html", page_signature(command),
          [make = std::move(document)](std::ostream& out) { write_page(out, make()); }};
}

void write_page(std::ostream& out, const Document& document) {
  kainjow::mustache::list sections;
  const Verdict& verdict = document.verdict;
  add_section(sections, {"", {document.partial ? partial_verdict(verdict) : verdict}});
  for (const Section& section : document.sections) add_section(sections, section);
  Fields all = fields({{"command", document.command},
                       {"title", plain_text(document.title)},
                       {"subtitle", optional_text(document.subtitle)}});
  all.set("sections", sections);
  all.set("styles", std::string(kStyles));
  all.set("library", std::string(kChartLibrary));
  all.set("scripts", std::string(kScripts));
  kainjow::mustache::mustache layout{std::string(kPageTemplate)};
  layout.render(all, out << page_signature(document.command));
  WEFT_CHECK(layout.is_valid(), "the page's template is broken: {}", layout.error_message());
}

}  // namespace weft::report
