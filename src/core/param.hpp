// Declares the keys of a scenario. Plug-ins declare theirs in the same way.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace weft {

struct Param;
using Params = std::vector<Param>;

/// One alternative of a choice, with the keys that only it takes.
struct Kind {
  std::string name;
  std::string help;
  Params params;
};

/// The one declaration of a scenario key. Parsing, error messages, `weft check` and the
/// reference page all derive from it.
struct Param {
  enum class Type {
    boolean,
    integer,
    number,
    time,
    size,
    rate,
    length,
    text,
    path,     ///< a file, relative to the scenario
    word,     ///< one of `words`
    host,     ///< a number or a name
    members,  ///< numbers, ranges or names, alone or in a list
    group,    ///< the keys in `fields`
    choice,   ///< one of `kinds`, with its keys and those in `fields`
    list,     ///< items like `fields[0]`
    table,    ///< the user's own keys, each with a value like `fields[0]`
    patch,    ///< changes to another part of the scenario, checked when they are applied
  };

  std::string key;
  Type type = Type::text;
  std::string help;
  std::string fallback = {};  ///< the default, as a user would write it
  bool is_required = false;
  bool is_optional = false;  ///< a group that is left out unless the user gives it
  bool is_implied = false;   ///< a choice that its first kind's keys turn on, where it was `none`
  bool takes_keys = false;   ///< a path for which the file's own keys may be written instead
  double low = 0;            ///< in picoseconds, bytes or bits a second for quantities
  std::optional<double> high = {};
  std::vector<std::string> words =
      {};                      ///< on a quantity, words such as `auto` that may stand for it
  std::string bare_unit = {};  ///< the unit of a number written without one
  std::string other_name = {};
  std::string rival = {};  ///< a key that says the same in another way
  /// It applies only where this other key is given or, unless `needs_companion`, only where not.
  std::string companion = {};
  bool needs_companion = false;
  std::string origin = {};
  Params fields = {};
  std::vector<Kind> kinds = {};

  Param required() &&;
  Param optional() &&;
  Param implied() &&;
  Param range(double least, double most) &&;
  template <class Unit>
  Param range(Quantity<Unit> least, Quantity<Unit> most) && {
    return std::move(*this).range(least.real(), most.real());
  }
  Param or_word(std::string word) &&;
  Param or_keys() &&;
  Param bare(std::string unit) &&;
  Param alias(std::string name) &&;
  Param instead_of(std::string other_key) &&;
  Param only_with(std::string other_key) &&;
  Param only_without(std::string other_key) &&;
  /// Where the default comes from.
  Param source(std::string citation) &&;
};

/// An empty `fallback` leaves the key out unless the user gives it.
namespace param {

Param boolean(std::string key, std::string fallback, std::string help);
Param integer(std::string key, std::string fallback, std::string help);
Param number(std::string key, std::string fallback, std::string help);
Param time(std::string key, std::string fallback, std::string help);
Param size(std::string key, std::string fallback, std::string help);
Param rate(std::string key, std::string fallback, std::string help);
Param length(std::string key, std::string help);
Param text(std::string key, std::string fallback, std::string help);
Param path(std::string key, std::string help);
Param word(std::string key, std::string fallback, std::vector<std::string> words, std::string help);
Param host(std::string key, std::string help);
Param members(std::string key, std::string help);
Param group(std::string key, std::string help, Params fields);
Param choice(std::string key, std::string fallback, std::string help, std::vector<Kind> kinds,
             Params shared = {});
/// The items of `fallback` are separated by commas.
Param list(std::string key, std::string help, Param item, std::string fallback = "");
Param table(std::string key, std::string help, Param item);
Param patch(std::string key, std::string help);

}  // namespace param

Params operator+(Params first, const Params& second);

}  // namespace weft
