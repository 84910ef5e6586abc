// The scenario that an import is building.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "settings/value.hpp"

namespace weft {

/// A scenario as importers piece it together, with a note on whatever they assumed or left out.
class Draft {
 public:
  /// `path` is dotted.
  Value& at(const std::string& path);
  template <class T>
  void set(const std::string& path, T value) {
    at(path) = Value(std::move(value));
  }
  template <class... Args>
  void note(fmt::format_string<Args...> text, Args&&... args) {
    notes_.push_back(fmt::format(text, std::forward<Args>(args)...));
  }
  /// Something that would hurt on the real fabric, or that the user must check.
  template <class... Args>
  void warn(fmt::format_string<Args...> text, Args&&... args) {
    add_warning(fmt::format(text, std::forward<Args>(args)...));
  }
  void add_warning(const std::string& warning);
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Each is the text of a `--set`.
  void assign(const std::vector<std::string>& assignments);
  /// YAML, under the notes and warnings as comments.
  std::string text() const;

 private:
  Value settings_{Value::Map{}};
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  std::set<std::string> warned_;
};

/// A map from pairs of a key and a value's data.
Value map_of(std::initializer_list<std::pair<const char*, Value::Data>> entries);

}  // namespace weft
