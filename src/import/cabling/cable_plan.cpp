#include "import/cabling/cable_plan.hpp"

#include <cstring>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "topology/cables.hpp"

namespace weft {

std::string usable_name(std::string_view name) {
  std::string usable;
  for (const char letter : trimmed(name)) {
    const bool fits = static_cast<unsigned char>(letter) > ' ' && letter != '\x7f' &&
                      std::string_view(",*?[]\"'\\").find(letter) == std::string_view::npos;
    if (fits || !usable.ends_with('-')) usable += fits ? letter : '-';
  }
  // Jobs would take these for the positions of hosts.
  const bool is_numbers = usable.find_first_not_of("0123456789-/") == std::string::npos;
  return is_numbers || is_bare_number(usable) ? 'n' + usable : usable;
}

bool natural_less(std::string_view a, std::string_view b) {
  return strverscmp(lower_case(a).c_str(), lower_case(b).c_str()) < 0;
}

Time cable_delay(const std::string& length) {
  constexpr double kLongest = 1e8;
  const double metres = parse_metres(is_bare_number(length) ? length + 'm' : length);
  if (metres < 0 || metres > kLongest) throw BadText(in_quotes(length) + " is out of range");
  return read_cable(map_of({{"length", fmt::format("{}m", metres)}}), {}).delay;
}

std::size_t CablePlan::node(std::string_view name, Role role) {
  const std::string usable = usable_name(name);
  const auto [known, added] = by_name_.emplace(lower_case(usable), nodes.size());
  if (added) nodes.push_back({usable, role});
  return known->second;
}

std::optional<std::size_t> CablePlan::find(std::string_view name) const {
  const auto known = by_name_.find(lower_case(usable_name(name)));
  return known == by_name_.end() ? std::nullopt : std::optional(known->second);
}

std::string CablePlan::describe(const End& end) const {
  return nodes[end.node].name + (end.port.empty() ? "" : ':' + end.port);
}

void CablePlan::connect(Wire wire, Draft& draft) {
  const auto same = [](const End& a, const End& b) {
    return a.node == b.node && same_name(a.port, b.port);
  };
  for (const auto& [near, far] : {std::pair(&wire.a, &wire.b), std::pair(&wire.b, &wire.a)}) {
    const auto used = wire_at_.find({near->node, lower_case(near->port)});
    if (used == wire_at_.end()) continue;
    Wire& earlier = wires[used->second];
    const End& earlier_far = same(earlier.a, *near) ? earlier.b : earlier.a;
    if (!same(earlier_far, *far)) {
      draft.warn("{} is cabled to {} at {}, but to {} at {}; both cables are kept", describe(*near),
                 describe(earlier_far), earlier.where.text(), describe(*far), wire.where.text());
      continue;
    }
    if (earlier.rate && wire.rate && *earlier.rate != *wire.rate) {
      draft.warn("the cable at {} runs at {} at {}, but at {} at {}; the lower is taken",
                 describe(*near), to_text(*earlier.rate), earlier.where.text(), to_text(*wire.rate),
                 wire.where.text());
    }
    if (wire.rate) earlier.rate = std::min(*wire.rate, earlier.rate.value_or(*wire.rate));
    if (!earlier.delay) earlier.delay = wire.delay;
    return;
  }
  for (const End* end : {&wire.a, &wire.b}) {
    if (!end->port.empty()) wire_at_[{end->node, lower_case(end->port)}] = wires.size();
  }
  wires.push_back(std::move(wire));
}

}  // namespace weft
