#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenario/scenario.hpp"

namespace weft {

/// Makes the user's scenario with further `--set` texts applied. Several threads call it at once.
using ScenarioLoader = std::function<Scenario(const std::vector<std::string>& assignments)>;

/// A new value for a dotted path. Messages about it name the value's place.
struct Change {
  std::string key;
  Value value;

  /// Fit for `--set`.
  std::string assignment() const;
};
using Changes = std::vector<Change>;

/// `yaml` is a value that weft itself wrote.
Change make_change(std::string key, const std::string& yaml);

/// YAML on one line.
std::string one_line(const Value& value);

/// `message` is that of an earlier InputError, so it starts with its place.
[[noreturn]] void refuse_again(const std::string& message);

Scenario load_changed(const ScenarioLoader& load, const Changes& changes);

/// The seed `steps` after another, wrapping round at the largest.
std::int64_t later_seed(std::int64_t seed, std::size_t steps);
Changes with_seed(Changes changes, std::int64_t seed);

}  // namespace weft
