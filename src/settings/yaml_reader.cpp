// Parses YAML into a tree of settings, each of which knows its line.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

/// Builds the tree from the parser's events. yaml-cpp's own tree would let a repeated key pass,
/// and would not merge `<<`.
class TreeBuilder final : public YAML::EventHandler {
 public:
  enum class Repeats { refused, kept };

  TreeBuilder(Where source, bool numbered, Repeats repeats)
      : source_(std::move(source)), numbered_(numbered), repeats_(repeats) {}

  Where place(const YAML::Mark& mark) const {
    return numbered_ ? source_.at_line(std::max(mark.line, 0) + 1) : source_;
  }
  Value take() { return std::exchange(root_, {}); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({Value({}, place(mark)), 1, 0}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add({Value(text, place(mark)), weight_of(text), 0}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end()) {
      refuse(place(mark), "this alias is inside what it names; write the value out");
    }
    count(known->second.values, place(mark));
    check_depth(known->second.depth, place(mark));
    add(known->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value(Value::List{}, place(mark)), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value(Value::Map{}, place(mark)), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Subtree {
    Value value;
    std::int64_t values = 1;
    std::int64_t depth = 0;
  };
  struct Open {
    Subtree tree;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Value> key = {};
    std::set<std::string> keys = {};
    Value::List merged = {};
  };

  /// A long text counts as several values, or aliases could multiply it without limit.
  static std::int64_t weight_of(const std::string& text) { return 1 + std::ssize(text) / 64; }

  void count(std::int64_t values, const Where& where) {
    values_ += values;
    if (values_ <= limits::kYamlValues) return;
    refuse(where,
           "with its aliases expanded the file has over {} values; put long lists of flows in a "
           "trace file",
           with_commas(limits::kYamlValues));
  }

  void check_depth(std::int64_t further, const Where& where) const {
    if (std::ssize(open_) + further <= limits::kYamlDepth) return;
    refuse(where, "this is nested more than {} deep; look for a bracket that is not closed",
           limits::kYamlDepth);
  }

  void open(Value container, YAML::anchor_t anchor) {
    check_depth(1, container.where());
    open_.push_back({{std::move(container), 1, 1}, anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const Value& defaults : done.merged) {
      if (!defaults.is<Value::Map>()) refuse(defaults.where(), "<< takes a map, like <<: *name");
      for (const Value::Entry& entry : defaults.entries()) {
        if (done.keys.insert(entry.key).second) done.tree.value.edit_entries().push_back(entry);
      }
    }
    add(std::move(done.tree), done.anchor);
  }

  void add(Subtree tree, YAML::anchor_t anchor) {
    count(anchor == YAML::NullAnchor ? 1 : tree.values, tree.value.where());
    if (anchor != YAML::NullAnchor) anchors_[anchor] = tree;
    if (open_.empty()) {
      root_ = std::move(tree.value);
      return;
    }
    Open& parent = open_.back();
    parent.tree.values += tree.values;
    parent.tree.depth = std::max(parent.tree.depth, tree.depth + 1);
    if (parent.tree.value.is<Value::List>()) {
      parent.tree.value.edit_items().push_back(std::move(tree.value));
    } else if (parent.key) {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(tree.value));
    } else {
      parent.key = std::move(tree.value);
    }
  }

  void add_entry(Open& map, const Value& key, Value value) const {
    if (!key.is_scalar()) {
      refuse(key.where(), "a key is missing here, or is not a plain name; write key: value");
    }
    if (key.text() == "<<") {
      map.merged = value.is<Value::List>() ? value.items() : Value::List{value};
      return;
    }
    if (!map.keys.insert(key.text()).second && repeats_ == Repeats::refused) {
      refuse(key.where(), "{} is given twice; keep one", in_quotes(key.text()));
    }
    value.place_at(key.where());
    map.tree.value.edit_entries().push_back({key.text(), std::move(value)});
  }

  Where source_;
  bool numbered_;
  Repeats repeats_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  std::int64_t values_ = 0;
  Value root_;
};

/// yaml-cpp takes some tab-indented lines for part of the line before.
void refuse_tabs(const std::string& text, const Where& source) {
  const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (first != std::string::npos && text[first] == '{') return;  // JSON may have them
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    const std::size_t content = line.find_first_not_of(" \t\r");
    if (content != std::string::npos && line[content] != '#' && line.find('\t') < content) {
      refuse(source.at_line(number), "this line is indented with a tab; YAML needs spaces");
    }
  }
}

const char* likely_remedy(const std::string& text) {
  if (text.starts_with("```")) return "remove the ``` lines around it";
  if (text.find("\u00a0") != std::string::npos) {
    return "the file has no-break spaces, so retype those";
  }
  return "check the indentation, brackets and quotes here and just above";
}

Value build_tree(const std::string& text, TreeBuilder& builder) {
  std::istringstream stream(text);
  Value document;
  try {
    YAML::Parser parser(stream);
    // A stray comma makes yaml-cpp report empty documents without end.
    constexpr int kMostDocuments = 8;
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      Value next = builder.take();
      if (documents == kMostDocuments) {
        refuse(next.where(), "this is not valid YAML; look for a stray comma");
      }
      if (!next.given()) continue;
      if (document.given()) {
        refuse(next.where(), "a second YAML document starts here; keep one scenario in a file");
      }
      document = std::move(next);
    }
  } catch (const YAML::Exception& problem) {
    refuse(builder.place(problem.mark), "this is not valid YAML ({}); {}", printable(problem.msg),
           likely_remedy(text));
  }
  return document;
}

}  // namespace

Value parse_yaml(const std::string& text, const Where& source, bool numbered) {
  refuse_tabs(text, source);
  TreeBuilder builder(source, numbered, TreeBuilder::Repeats::refused);
  return build_tree(text, builder);
}

Value parse_foreign_yaml(const std::string& text, const Where& source) {
  TreeBuilder builder(source, true, TreeBuilder::Repeats::kept);
  try {
    return build_tree(text, builder);
  } catch (const InputError&) {
    refuse_tabs(text, source);  // only now, as banners and embedded scripts may have tabs
    throw;
  }
}

}  // namespace weft
