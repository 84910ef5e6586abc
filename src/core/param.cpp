#include "core/param.hpp"

#include <utility>

#include "core/limits.hpp"

namespace weft {

Param Param::required() && {
  is_required = true;
  return std::move(*this);
}

Param Param::optional() && {
  is_optional = true;
  return std::move(*this);
}

Param Param::implied() && {
  is_implied = true;
  return std::move(*this);
}

Param Param::range(double least, double most) && {
  low = least;
  high = most;
  return std::move(*this);
}

Param Param::or_word(std::string word) && {
  words.push_back(std::move(word));
  return std::move(*this);
}

Param Param::or_keys() && {
  takes_keys = true;
  return std::move(*this);
}

Param Param::bare(std::string unit) && {
  bare_unit = std::move(unit);
  return std::move(*this);
}

Param Param::alias(std::string name) && {
  other_name = std::move(name);
  return std::move(*this);
}

Param Param::instead_of(std::string other_key) && {
  rival = std::move(other_key);
  return std::move(*this);
}

Param Param::only_with(std::string other_key) && {
  needs_companion = true;
  companion = std::move(other_key);
  return std::move(*this);
}

Param Param::only_without(std::string other_key) && {
  companion = std::move(other_key);
  return std::move(*this);
}

Param Param::source(std::string citation) && {
  origin = std::move(citation);
  return std::move(*this);
}

Params operator+(Params first, const Params& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

namespace param {
namespace {

using Type = Param::Type;

Param declare(Type type, std::string key, std::string fallback, std::string help,
              Params fields = {}) {
  return {.key = std::move(key),
          .type = type,
          .help = std::move(help),
          .fallback = std::move(fallback),
          .fields = std::move(fields)};
}

}  // namespace

Param boolean(std::string key, std::string fallback, std::string help) {
  return declare(Type::boolean, std::move(key), std::move(fallback), std::move(help));
}

Param integer(std::string key, std::string fallback, std::string help) {
  return declare(Type::integer, std::move(key), std::move(fallback), std::move(help));
}

Param number(std::string key, std::string fallback, std::string help) {
  return declare(Type::number, std::move(key), std::move(fallback), std::move(help));
}

Param time(std::string key, std::string fallback, std::string help) {
  return declare(Type::time, std::move(key), std::move(fallback), std::move(help))
      .range(0_ps, limits::kDuration);
}

Param size(std::string key, std::string fallback, std::string help) {
  return declare(Type::size, std::move(key), std::move(fallback), std::move(help))
      .range(0_B, limits::kMessageSize);
}

Param rate(std::string key, std::string fallback, std::string help) {
  return declare(Type::rate, std::move(key), std::move(fallback), std::move(help))
      .range(1_Mbps, 100'000_Gbps);
}

Param length(std::string key, std::string help) {
  return declare(Type::length, std::move(key), "", std::move(help));
}

Param text(std::string key, std::string fallback, std::string help) {
  return declare(Type::text, std::move(key), std::move(fallback), std::move(help));
}

Param path(std::string key, std::string help) {
  return declare(Type::path, std::move(key), "", std::move(help));
}

Param word(std::string key, std::string fallback, std::vector<std::string> words,
           std::string help) {
  Param word = declare(Type::word, std::move(key), std::move(fallback), std::move(help));
  word.words = std::move(words);
  return word;
}

Param host(std::string key, std::string help) {
  return declare(Type::host, std::move(key), "", std::move(help));
}

Param members(std::string key, std::string help) {
  return declare(Type::members, std::move(key), "", std::move(help));
}

Param group(std::string key, std::string help, Params fields) {
  return declare(Type::group, std::move(key), "", std::move(help), std::move(fields));
}

Param choice(std::string key, std::string fallback, std::string help, std::vector<Kind> kinds,
             Params shared) {
  Param choice = declare(Type::choice, std::move(key), std::move(fallback), std::move(help),
                         std::move(shared));
  choice.kinds = std::move(kinds);
  return choice;
}

Param list(std::string key, std::string help, Param item, std::string fallback) {
  return declare(Type::list, std::move(key), std::move(fallback), std::move(help),
                 {std::move(item)});
}

Param table(std::string key, std::string help, Param item) {
  return declare(Type::table, std::move(key), "", std::move(help), {std::move(item)});
}

Param patch(std::string key, std::string help) {
  return declare(Type::patch, std::move(key), "", std::move(help));
}

}  // namespace param
}  // namespace weft
