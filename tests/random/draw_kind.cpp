// Algorithms and their keys are drawn from the parameter tables, so new ones are drawn too.
#include <algorithm>

#include "draw.hpp"

namespace weft {
namespace {

/// The default, or for one like `auto`, what suits a tiny fabric.
double usual_value(const Param& key) {
  const bool is_word = key.fallback.empty() || std::ranges::count(key.words, key.fallback) > 0 ||
                       key.fallback == "0";
  switch (key.type) {
    case Param::Type::time:
      return (is_word ? 50_us : parse_time(key.fallback)).real();
    case Param::Type::size:
      return (is_word ? 64_KB : parse_bytes(key.fallback)).real();
    case Param::Type::rate:
      return (is_word ? 50_Gbps : parse_rate(key.fallback)).real();
    default:
      return is_word ? 16 : parse_number(key.fallback);
  }
}

std::string draw_amount(Draw& draw, const Param& key) {
  const double reach = draw.harsh ? 300 : 4;
  // Periods are mostly far longer than a tiny scenario, and must shrink to matter.
  const double least = key.type == Param::Type::time ? std::min(0.02, 1 / reach) : 1 / reach;
  const double amount = std::clamp(usual_value(key) * draw.dice.spread(least, reach), key.low,
                                   key.high.value_or(1e15));
  const std::int64_t whole = std::llround(amount);
  switch (key.type) {
    case Param::Type::time:
      return to_text(Time(whole));
    case Param::Type::size:
      return to_text(Bytes(whole));
    case Param::Type::rate:
      return to_text(Rate(whole));
    case Param::Type::integer:
      return fmt::to_string(whole);
    default:
      return fmt::format("{:.3g}", amount);
  }
}

std::string draw_value(Draw& draw, const Param& key) {
  Dice& dice = draw.dice;
  if (key.key == "buckets") return dice.one_of({"64", "512"});
  if (key.key == "grades") return dice.one_of({"[]", "[4KB, 16KB]"});
  if (key.type == Param::Type::boolean) return dice.one_of({"true", "false"});
  if (key.type == Param::Type::choice) return draw_kind(draw, key.kinds).text();
  if (key.type == Param::Type::word || (!key.words.empty() && dice.chance(0.2))) {
    return dice.among(key.words);
  }
  return draw_amount(draw, key);
}

}  // namespace

Keys draw_kind(Draw& draw, const std::vector<Kind>& kinds) {
  const Kind kind = draw.dice.among(kinds);
  const double share_changed = draw.dice.among<double>({0, 0.3, 0.7});
  Keys keys;
  keys.add("kind", kind.name);
  for (const Param& key : kind.params) {
    if (key.key == "tables") continue;  // they must fit the topology
    if (draw.dice.chance(share_changed)) keys.add(key.key, draw_value(draw, key));
  }
  return keys;
}

Keys draw_kind(Draw& draw, const std::vector<Kind>& kinds, const std::vector<std::string>& names) {
  const auto kind = std::ranges::find(kinds, draw.dice.among(names), &Kind::name);
  return draw_kind(draw, {*kind});
}

}  // namespace weft
