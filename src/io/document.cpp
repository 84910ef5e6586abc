#include "io/document.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/limits.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

/// Builds the tree from the parser's events, as the library's own tree has no lines.
class JsonTreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  explicit JsonTreeBuilder(const SourceFile& file)
      : text_(file.text), source_(file.where()), stream_(file.text) {}

  Value build() {
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json, true, true);
    return std::move(root_);
  }

  bool null() override { return add({}); }
  bool boolean(bool truth) override { return add(std::string(truth ? "true" : "false")); }
  bool number_integer(number_integer_t number) override { return add(std::to_string(number)); }
  bool number_unsigned(number_unsigned_t number) override { return add(std::to_string(number)); }
  bool number_float(number_float_t /*number*/, const string_t& text) override { return add(text); }
  bool string(string_t& text) override { return add(text); }
  bool binary(binary_t& /*bytes*/) override { return add({}); }
  bool start_object(std::size_t /*size*/) override { return open(Value::Map{}); }
  bool start_array(std::size_t /*size*/) override { return open(Value::List{}); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    open_.back().edit_entries().push_back({name, Value({}, here())});
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*problem*/) override {
    if (position > text_.size()) {
      refuse(here(), "the JSON ends before its brackets are closed; is the file cut short?");
    }
    if (open_.empty() && values_ > 0) {
      refuse(here(), "more follows the end of the JSON; remove it, or give it a file of its own");
    }
    refuse(here(), "this is not valid JSON; check the commas, brackets and quotes here and above");
  }

 private:
  Where here() {
    const auto read = std::max<std::ptrdiff_t>(
        stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in) - std::streampos(1), counted_);
    line_ += static_cast<int>(std::count(text_.begin() + counted_, text_.begin() + read, '\n'));
    counted_ = read;
    return source_.at_line(line_);
  }

  bool add(Value::Data data) { return place(Value(std::move(data), here())); }

  bool place(Value value) {
    if (++values_ > limits::kYamlValues) {
      refuse(value.where(), "the file is past the limit of {} values; use a smaller one",
             with_commas(limits::kYamlValues));
    }
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().is<Value::List>()) {
      open_.back().edit_items().push_back(std::move(value));
    } else {
      open_.back().edit_entries().back().value = std::move(value);
    }
    return true;
  }

  bool open(Value::Data container) {
    if (std::ssize(open_) == limits::kYamlDepth) {
      refuse(here(), "this is nested more than {} deep; look for a bracket that is not closed",
             limits::kYamlDepth);
    }
    open_.emplace_back(std::move(container), here());
    return true;
  }

  bool close() {
    Value done = std::move(open_.back());
    open_.pop_back();
    return place(std::move(done));
  }

  std::string_view text_;
  Where source_;
  std::istringstream stream_;
  std::ptrdiff_t counted_ = 0;
  int line_ = 1;
  std::int64_t values_ = 0;
  std::vector<Value> open_;
  Value root_;
};

}  // namespace

Value parse_json_document(const SourceFile& file) { return JsonTreeBuilder(file).build(); }

const Value::Map& entries_of(const Value& map, std::string_view what) {
  if (map.given() && !map.is<Value::Map>()) {
    refuse(map.where(), "{} must hold keys with values; check this entry", printable(what));
  }
  return map.entries();
}

const Value::List& items_of(const Value& list, std::string_view what) {
  if (list.given() && !list.is<Value::List>()) {
    refuse(list.where(), "{} must be a list; check this entry", printable(what));
  }
  return list.items();
}

void refuse_repeats(const Value& map, std::initializer_list<std::string_view> keys) {
  if (!map.is<Value::Map>()) return;
  for (const std::string_view key : keys) {
    for (const Value::Entry& entry : map.entries()) {
      if (entry.key != key || &entry.value == &map[key]) continue;
      refuse(entry.value.where(), "{} is given twice; join the two, or give each its own file",
             in_quotes(key));
    }
  }
}

std::int64_t integer_in(const Value& value, std::string_view what, std::int64_t least,
                        std::int64_t most) {
  const std::int64_t number = read_as(value, what, parse_integer);
  if (number < least || number > most) {
    refuse(value.where(), "{} is {}; it must be {} to {}", what, number, least, most);
  }
  return number;
}

}  // namespace weft
