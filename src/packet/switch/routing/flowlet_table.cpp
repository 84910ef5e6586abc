#include "packet/switch/routing/flowlet_table.hpp"

#include <algorithm>

namespace weft {
namespace {

constexpr Time kHalfLife = 16_us;

}  // namespace

Params flowlet_params() {
  constexpr const char* kJuniper = "Broadcom's dynamic load balancing, as Juniper ships it";
  return {
      param::time("gap", "256us", "How long a flow must be idle before it may move")
          .source(kJuniper),
      param::integer("entries", "256",
                     "Entries for each group of next hops. Flows that hash to one move together")
          .range(1, 65536)
          .source(kJuniper)};
}

FlowletSettings read_flowlet_settings(const Value& keys) {
  return {keys["gap"].time(), static_cast<std::uint32_t>(keys["entries"].integer())};
}

PortId FlowletTable::choose(const Packet& packet, const NextHops& hops, const SwitchView& view) {
  const std::uint32_t group = view.healthy_hops(packet.dst).id;
  if (group >= groups_.size()) groups_.resize(group + 1);
  groups_[group].resize(settings_.entries);
  loads_.resize(view.ports());
  const Time now = view.now();
  Entry& entry = groups_[group][pick(hash_.of(packet), settings_.entries)];
  const bool gone =
      ports_may_be_gone_ && std::ranges::find(hops.ports, entry.port) == hops.ports.end();
  if (now >= entry.expires || gone) entry.port = least_loaded(hops, view);
  entry.expires = now + settings_.gap;
  load_of(entry.port, now).bytes += packet.size();
  return entry.port;
}

FlowletTable::Load& FlowletTable::load_of(PortId port, Time now) {
  Load& load = loads_[port];
  const std::int64_t period = now.count() / kHalfLife.count();
  load = {Bytes(load.bytes.count() >> std::min<std::int64_t>(period - load.period, 63)), period};
  return load;
}

PortId FlowletTable::least_loaded(const NextHops& hops, const SwitchView& view) {
  PortId best = 0;
  Time least = kNever;
  std::size_t ties = 0;
  for (const PortId port : hops.ports) {
    const Time load =
        wire_time(load_of(port, view.now()).bytes + view.queue(port), view.rate(port));
    if (load < least) ties = 0;
    least = std::min(least, load);
    if (load == least && random_.below(++ties) == 0) best = port;
  }
  return best;
}

}  // namespace weft
