#include "studies/compare/grid.hpp"

#include <algorithm>
#include <set>

#include "core/spelling.hpp"
#include "scenario/scenario_file.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

/// `A,B` and `[A, B]` are the same two values.
Value::List listed_values(const std::string& text, const Where& where) {
  Value list = parse_yaml('[' + text + ']', where, false);
  if (!list.is<Value::List>()) refuse(where, "the brackets do not match; write KEY=A,B");
  const bool is_one_list = list.items().size() == 1 && list.items()[0].is<Value::List>();
  return is_one_list ? list.items()[0].items() : list.items();
}

/// What is left of 4,096 or 1,000MB after the comma.
bool looks_like_thousands(const std::string& text) {
  return text.starts_with('0') && std::min(text.find_first_not_of("0123456789"), text.size()) == 3;
}

Changes read_axis(const std::string& text) {
  const Where where("--vary " + printable(text));
  const std::size_t equals = text.find('=');
  const std::string key(trimmed(std::string_view(text).substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    refuse(where, "write KEY=A,B, like platform=roce-ecmp,spectrum-x");
  }
  Changes axis;
  std::set<std::string> seen;
  for (Value& value : listed_values(text.substr(equals + 1), where)) {
    if (!value.given()) refuse(where, "a value is empty; remove the extra comma");
    if (looks_like_thousands(value.text())) {
      refuse(where, "a comma starts a new value, here {}; write numbers without commas",
             in_quotes(value.text()));
    }
    if (!seen.insert(one_line(value)).second) {
      refuse(where, "{} is given twice; keep one", in_quotes(one_line(value)));
    }
    const Where flag("--vary " + printable(Change(key, value).assignment()));
    axis.emplace_back(key, placed_at(std::move(value), flag));
  }
  if (axis.empty()) refuse(where, "the values are missing; write KEY=A,B");
  return axis;
}

void check_row_count(std::size_t rows, const Where& where) {
  if (rows <= kMostComparedRows) return;
  refuse(where, "that makes {} rows, past the limit of {}; compare fewer values",
         with_commas(static_cast<std::int64_t>(rows)), with_commas(kMostComparedRows));
}

}  // namespace

std::vector<Alternative> grid_of(const std::vector<std::string>& varied) {
  std::vector<Alternative> rows(1);
  for (const std::string& text : varied) {
    const Changes axis = read_axis(text);
    const Where where("--vary " + printable(text));
    for (const Change& earlier : rows[0].changes) {
      if (same_name(earlier.key, axis[0].key)) {
        refuse(where, "{} is varied twice; put its values in one list", in_quotes(earlier.key));
      }
    }
    check_row_count(rows.size() * axis.size(), where);
    std::vector<Alternative> longer;
    for (const Alternative& row : rows) {
      for (const Change& change : axis) {
        Alternative& next = longer.emplace_back(row);
        next.name += (row.changes.empty() ? "" : ", ") + one_line(change.value);
        next.changes.push_back(change);
      }
    }
    rows = std::move(longer);
  }
  return rows;
}

std::vector<Alternative> variants_of(const Value& settings) {
  const Value& variants = settings["variants"];
  check_row_count(variants.entries().size(), variants.where());
  std::vector<Alternative> rows;
  for (const Value::Entry& variant : variants.entries()) {
    Alternative& row = rows.emplace_back();
    row.name = variant.key;
    for (const Value::Entry& entry : variant.value.entries()) {
      row.changes.emplace_back(entry.key, entry.value);
    }
  }
  return rows;
}

std::vector<Alternative> study_rows(const ScenarioSource& source,
                                    const std::vector<std::string>& varied, bool of_variants) {
  if (!of_variants) return grid_of(varied);
  std::vector<Alternative> rows =
      variants_of(source.check({{"jobs", Value::List{}}, {"probes", Value::List{}}}).settings);
  if (rows.empty()) {
    refuse(Where("--variants"), "the scenario has no variants; add some, or use --vary");
  }
  return rows;
}

}  // namespace weft
