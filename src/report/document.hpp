// What a command reports, built once and then printed as text (text.hpp) or as a page
// (html/page.hpp). Every string in it is plain text, which the printers escape.
//
//   Document document{.command = "compare", .title = scenario.name, .subtitle = "4 runs"};
//   document.verdict = {Tone::good, "mrc is the fastest", {"roce-ecmp takes 41% longer."}};
//   document.sections = {{"Runs", {Table{{"Run", "Time"}, rows}, page_only(Paragraph{legend})}},
//                        {"Side by side", {chart}}};
#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "report/chart.hpp"

namespace weft::report {

/// A page shows it by a sign as well as by a colour.
enum class Tone : std::uint8_t { plain, good, warning, bad };

/// One large number. The text leaves it out, so it should repeat what a sentence says.
struct KeyFigure {
  std::string label;
  std::string value;
  std::string note = {};
};

/// A statement, which a page frames: the document's verdict, a finding, or the outcome of a test.
struct Verdict {
  Tone tone = Tone::plain;
  std::string headline;  ///< without its full stop
  std::vector<std::string> paragraphs = {};
  std::vector<KeyFigure> figures = {};
  std::vector<std::string> points = {};  ///< a list below the paragraphs
};

struct Paragraph {
  std::string text;
  std::string lead = {};  ///< the text puts this before the first line, and indents the rest as far
};

/// A paragraph that is never wrapped.
struct Line {
  std::string text;
};

struct LabelledLines {
  /// One without items is left out.
  struct Entry {
    std::string label;
    std::vector<std::string> items;
    bool run_on = false;  ///< the items follow each other after commas, and not each on its line
  };
  std::vector<Entry> entries;
};

/// Lines to copy, such as commands or settings. The text prints them without escapes.
struct Code {
  std::string title;
  std::string text;
};

struct Cell {
  Cell(std::string words, Tone shade = Tone::plain) : text(std::move(words)), tone(shade) {}
  Cell(const char* words) : text(words) {}

  std::string text;
  Tone tone = Tone::plain;
};

struct Column {
  /// By its content, a column of numbers is aligned to the right, unless it is the first.
  enum class Align : std::uint8_t { by_content, left, right };

  Column(const char* name) : title(name) {}
  Column(std::string name, Align side = Align::by_content, std::size_t fixed_width = 0,
         std::size_t spaces_before = 2)
      : title(std::move(name)), align(side), width(fixed_width), gap(spaces_before) {}

  std::string title;
  Align align = Align::by_content;
  /// These two are for the text. Without a width, the column is as wide as its widest cell.
  std::size_t width = 0;
  std::size_t gap = 2;
};

/// Each row has a cell for every column.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows = {};
  std::string caption = {};  ///< only on a page
  bool header_in_text = true;

  bool aligns_right(std::size_t column) const;
};

/// Made by `fabric_section`.
struct FabricMap {
  std::string json;
  std::vector<Skip> skips = {};  ///< of its clock
};

enum class Medium : std::uint8_t { both, text, page };

struct Block {
  using Content =
      std::variant<Paragraph, Line, LabelledLines, Verdict, Table, Code, Chart, FabricMap>;

  template <std::convertible_to<Content> Part>
  Block(Part part, Medium shown_in = Medium::both) : content(std::move(part)), medium(shown_in) {}

  Content content;
  Medium medium;  ///< the text never shows a chart or a map
};

inline Block text_only(Block::Content content) { return {std::move(content), Medium::text}; }
inline Block page_only(Block::Content content) { return {std::move(content), Medium::page}; }

/// A page heads it with its title, and the text sets it off by a blank line. Each leaves out a
/// section of which it shows no block.
struct Section {
  std::string title;
  std::vector<Block> blocks = {};

  void add(Block block) { blocks.push_back(std::move(block)); }
  void show_only_in(Medium medium) {
    for (Block& block : blocks) block.medium = medium;
  }
};

/// A page opens with the title and the verdict, and `frame` says where the text has them.
struct Document {
  enum class Frame : std::uint8_t {
    verdict_last,   ///< title, sections, verdict
    verdict_first,  ///< title, verdict, sections
    none,           ///< only the sections
  };

  std::string command;  ///< the one that reports, such as "run"
  std::string title;
  std::string subtitle = {};
  Verdict verdict = {};
  std::vector<Section> sections = {};
  Frame frame = Frame::verdict_last;
  bool partial = false;  ///< the command was interrupted, which both printers say first
};

}  // namespace weft::report
