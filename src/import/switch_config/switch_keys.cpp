// Turns the switches' profiles into a scenario's `switch` and its overrides.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/switch_config/switch_import.hpp"
#include "settings/ranges.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

using PriorityGroups = std::vector<std::vector<std::uint32_t>>;

/// Priorities that every switch treats alike share a key, so that overrides use the same keys.
PriorityGroups group_priorities(const std::vector<SwitchProfile>& profiles) {
  PriorityGroups groups;
  for (std::uint32_t priority = 0; priority < kPriorities; ++priority) {
    const auto alike = std::ranges::find_if(groups, [&](const std::vector<std::uint32_t>& group) {
      return std::ranges::all_of(profiles, [&](const SwitchProfile& profile) {
        return profile.classes.at(group[0]) == profile.classes.at(priority);
      });
    });
    (alike == groups.end() ? groups.emplace_back() : *alike).push_back(priority);
  }
  return groups;
}

Value marking_keys(const std::optional<SwitchProfile::Marking>& ecn) {
  if (!ecn) return Value(std::string("none"));
  return map_of({{"min", ecn->min}, {"max", ecn->max}, {"probability", ecn->probability}});
}

Value flow_control_keys(const SwitchProfile& profile, const SwitchProfile& under) {
  Value keys = map_of({{"kind", std::string(profile.has_pfc() ? "pfc" : "none")}});
  if (!profile.has_pfc()) return keys;
  if (profile.xoff) keys.edit("xoff") = Value(*profile.xoff);
  if (profile.xon) keys.edit("xon") = Value(*profile.xon);
  if (profile.watchdog) keys.edit("watchdog") = Value(*profile.watchdog);
  if (profile.watchdog && profile.watchdog_restore) {
    keys.edit("watchdog_restore") = Value(*profile.watchdog_restore);
  }
  if (!profile.watchdog && under.watchdog) keys.edit("watchdog") = Value(std::string("off"));
  return keys;
}

/// A key of a class, and whether the switch's own keys already imply its value.
struct ClassKey {
  const char* name;
  Value value;
  bool is_implied;
};

std::vector<ClassKey> class_keys(const SwitchProfile& profile, std::size_t priority) {
  const SwitchProfile::Class& lane = profile.classes.at(priority);
  const double usual_alpha = profile.roce().alpha.value_or(1);
  const double alpha = lane.alpha.value_or(usual_alpha);
  return {{"lossless", Value(lane.lossless), lane.lossless == profile.has_pfc()},
          {"ecn", marking_keys(lane.ecn), lane.ecn == profile.roce().ecn},
          {"strict", Value(lane.strict), !lane.strict},
          {"weight", Value(lane.weight), lane.weight == 1},
          {"alpha", Value(alpha), alpha == usual_alpha},
          {"headroom", lane.headroom ? Value(*lane.headroom) : Value(std::string("auto")),
           !lane.headroom}};
}

/// What must be written for `profile`: over weft's defaults, or over the keys of `base`.
Value switch_keys(const SwitchProfile& profile, const SwitchProfile* base,
                  const PriorityGroups& groups) {
  const SwitchProfile defaults{};
  const SwitchProfile& under = base == nullptr ? defaults : *base;
  Value keys(Value::Map{});
  if (profile.pool != under.pool) {
    keys.edit("buffer").edit("size") = Value(profile.pool.value_or(160_MB));
  }
  if (const double alpha = profile.roce().alpha.value_or(1);
      alpha != under.roce().alpha.value_or(1)) {
    keys.edit("buffer").edit("alpha") = Value(alpha);
  }
  if (profile.trim_to != under.trim_to) {
    keys.edit("trimming") = Value(profile.trim_to.has_value());
    if (profile.trim_to) keys.edit("trim_to") = Value(*profile.trim_to);
  }
  const Value flow_control = flow_control_keys(profile, under);
  if (base == nullptr || to_yaml(flow_control) != to_yaml(flow_control_keys(under, under))) {
    keys.edit("flow_control") = flow_control;
  }
  if (base == nullptr || profile.roce().ecn != under.roce().ecn) {
    keys.edit("ecn") = marking_keys(profile.roce().ecn);
  }
  for (const std::vector<std::uint32_t>& group : groups) {
    const std::vector<ClassKey> own = class_keys(profile, group[0]);
    const std::vector<ClassKey> inherited = class_keys(under, group[0]);
    for (std::size_t index = 0; index < own.size(); ++index) {
      const bool is_needed = inherited[index].is_implied
                                 ? !own[index].is_implied
                                 : to_yaml(own[index].value) != to_yaml(inherited[index].value);
      if (is_needed) {
        keys.edit("classes").edit(to_ranges(group)).edit(own[index].name) = own[index].value;
      }
    }
  }
  return keys;
}

/// The switches that have each profile.
using Fleets = std::vector<std::pair<const SwitchProfile*, std::vector<std::string>>>;

Fleets assign_profiles(const std::vector<SwitchProfile>& profiles,
                       const std::vector<std::string>& switches, const PriorityGroups& groups,
                       Draft& draft) {
  std::map<std::string, std::string> bare;
  for (const std::string& name : switches) bare[lower_case(name)] = name;
  std::map<const SwitchProfile*, std::vector<std::string>> names;
  std::vector<std::string> strangers;
  for (const SwitchProfile& profile : profiles) {
    const auto found = bare.find(lower_case(profile.name));
    if (found != bare.end()) {
      names[&profile] = {found->second};
      bare.erase(found);
    } else if (!profile.name.empty()) {
      strangers.push_back(profile.name);
    }
  }
  std::vector<std::string> rest;
  rest.reserve(bare.size());
  for (const auto& [key, name] : bare) rest.push_back(name);
  const bool has_stand_in = profiles[0].name.empty() || names.empty();
  if (!strangers.empty()) {
    draft.warn("the fabric has no switch called {}, so {}", some_of(strangers),
               names.empty() ? "every switch is configured as " + profiles[0].label
                             : "what is set for that name is not used");
  }
  if (has_stand_in && !rest.empty()) names[profiles.data()] = rest;
  if (!has_stand_in && !rest.empty()) {
    draft.note("These have no file, and get the commonest configuration: {}.", some_of(rest));
  }

  Fleets fleets;
  std::map<std::string, std::size_t> by_keys;
  for (const auto& [profile, own] : names) {
    const std::string text =
        to_yaml(switch_keys(*profile, nullptr, groups)) + (profile->adaptive ? "adaptive" : "");
    const auto [known, added] = by_keys.emplace(text, fleets.size());
    if (added) fleets.emplace_back(profile, std::vector<std::string>());
    fleets[known->second].second.insert(fleets[known->second].second.end(), own.begin(), own.end());
  }
  return fleets;
}

void warn_of_mixed_pfc(const Fleets& fleets, Draft& draft) {
  const std::size_t priority = fleets[0].first->roce_priority;
  std::array<std::vector<std::string>, 2> by_pfc;
  for (const auto& [profile, names] : fleets) {
    std::vector<std::string>& side = by_pfc.at(profile->classes.at(priority).lossless ? 1 : 0);
    side.insert(side.end(), names.begin(), names.end());
  }
  if (by_pfc[0].empty() || by_pfc[1].empty()) return;
  draft.warn("priority {} is lossless on {} but not on {}, so the path as a whole can drop",
             priority, some_of(by_pfc[1]), some_of(by_pfc[0]));
}

}  // namespace

void import_switches(const std::vector<SwitchProfile>& profiles,
                     const std::vector<std::string>& switches, Draft& draft) {
  const PriorityGroups groups = group_priorities(profiles);
  Fleets fleets = assign_profiles(profiles, switches, groups, draft);
  if (fleets.empty()) return;
  // An override cannot take a fixed xoff away, so the base has none if any lacks it.
  std::ranges::stable_sort(fleets, {}, [](const auto& fleet) {
    return std::pair(fleet.first->xoff.has_value(), -std::ssize(fleet.second));
  });
  warn_of_mixed_pfc(fleets, draft);
  const SwitchProfile& base = *fleets[0].first;
  const bool sprays =
      std::ranges::any_of(fleets, [](const auto& fleet) { return fleet.first->adaptive; });
  draft.set("platform", std::string(sprays ? "spectrum-x" : "roce-ecmp"));
  if (sprays) {
    draft.warn(
        "adaptive routing needs NICs that can reorder, such as BlueField-3 or ConnectX-8, and the "
        "scenario assumes "
        "them; for ConnectX-7 set nic.model: connectx-7");
  } else {
    draft.note("No file describes the NICs, so they are assumed to run go-back-n and DCQCN.");
  }
  if (base.trim_to) {
    draft.warn(
        "the switches trim packets, which only some transports understand; if the NICs run MRC or "
        "UET, set that platform");
  }
  const Value keys = switch_keys(base, nullptr, groups);
  for (const auto& [key, value] : keys.entries()) draft.at("switch").edit(key) = value;
  if (sprays && !base.adaptive) draft.set("switch.routing", std::string("ecmp"));
  for (const auto& [profile, names] : std::span(fleets).subspan(1)) {
    Value change = map_of({{"switches", fmt::to_string(fmt::join(names, ", "))}});
    const Value own = switch_keys(*profile, &base, groups);
    for (const auto& [key, value] : own.entries()) change.edit(key) = value;
    if (profile->adaptive != base.adaptive) {
      change.edit("routing") = profile->adaptive ? map_of({{"kind", std::string("adaptive")},
                                                           {"weighted", true},
                                                           {"eligible", std::string("reordering")}})
                                                 : Value(std::string("ecmp"));
    }
    draft.at("switch.overrides").edit_items().push_back(change);
  }
}

}  // namespace weft
