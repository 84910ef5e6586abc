// Reads a scenario once, and makes it and its variations.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scenario/changes.hpp"
#include "scenario/schema.hpp"
#include "scenario/subnet.hpp"

namespace weft {

/// The version of the saved scenario, of results.json and of the tables beside it.
inline constexpr int kFormat = 1;
/// How a saved scenario starts. The number of its format follows.
inline constexpr std::string_view kSavedScenario = "# Saved by weft in format ";

/// What the user wrote, from which any number of scenarios can be made, by several threads at once.
/// It need not be valid until further changes are made. Each assignment is the text of a `--set`.
class ScenarioSource {
 public:
  /// Reads the file once, so that it may be a pipe.
  explicit ScenarioSource(const std::filesystem::path& path,
                          const std::vector<std::string>& assignments = {});
  /// The text's paths are relative to `folder`, and errors have lines if `numbered`.
  ScenarioSource(const std::string& text, const Where& where, const std::filesystem::path& folder,
                 const std::vector<std::string>& assignments = {}, bool numbered = true,
                 const Catalog& builtins = builtin_catalog());

  Scenario load(const Changes& further = {}) const;
  /// The same without the routes, so that it is quick on any fabric but cannot be run.
  Scenario check(const Changes& further = {}) const;

  /// If set, `load` calls it before the routes take their memory. It may warn or refuse.
  std::function<void(Scenario&)> admit;

 private:
  struct Shared;

  std::shared_ptr<const Shared> shared_;
  Changes changes_;
};

/// `settings` comes from `resolve_scenario`. The result has no `source`.
Scenario make_scenario(Value settings, const Catalog& catalog, const JobFiles& files,
                       const FabricCache& fabrics = FabricCache());

}  // namespace weft
