#include "studies/tune/knobs.hpp"

#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "scenario/schema.hpp"
#include "settings/resolve.hpp"
#include "studies/tune/ranges.hpp"

namespace weft {
namespace {

std::optional<double> amount_of(const Value& value) {
  if (value.is<Time>()) return value.time().real();
  if (value.is<Bytes>()) return value.bytes().real();
  if (value.is<Rate>()) return value.rate().real();
  if (value.is<std::int64_t>()) return static_cast<double>(value.integer());
  return value.if_is<double>();
}

const Param& device_choice(const Param& schema, const char* device, const char* key) {
  return *find_field(*find_field(schema, "", device), "", key);
}

/// A knob for each searched key of a choice, and for each other that is not at its default.
void add_knobs(SearchSpace& space, Knob::Part part, const Param& choice, const Value& current,
               const std::string& prefix, const KnobRanges& ranges) {
  const Value standard = resolve(Value(current.kind()), choice, prefix);
  for (const Value::Entry& entry : standard.entries()) {
    const Param* field = find_field(choice, current.kind(), entry.key);
    if (field == nullptr || !entry.value.is_scalar()) continue;
    Knob knob{part,        entry.key,          child_path(prefix, entry.key),
              field->type, current[entry.key], entry.value};
    if (const auto range = ranges.find(entry.key); range != ranges.end()) {
      knob.range = range->second;
    }
    if (knob.range || knob.current.text() != knob.standard.text()) space.knobs.push_back(knob);
  }
}

/// The control to try where there is none. Empty where none would work.
std::string usual_control(const Scenario& scenario, const NicConfig& nic) {
  if (!nic.transport.has_acks()) return "";
  if (scenario.credits()) return "ib-cc";
  return nic.transport.default_control.empty() ? "dcqcn" : nic.transport.default_control;
}

void add_control_knobs(SearchSpace& space, const Scenario& scenario, JobId id, const Param& schema,
                       Rate line_rate) {
  const Job& job = scenario.jobs[id];
  const NicConfig& nic = *job.nics[0];
  const Value& job_keys = scenario.settings["jobs"].items()[id];
  const Value& usual = scenario.settings["nic"]["cc"];
  const Param& choice = device_choice(schema, "nic", "cc");
  const bool has_own = job_keys["cc"].given() || nic.control_name != usual.kind();
  const bool has_plain_name =
      job.name.find_first_of(".=") == std::string::npos && trimmed(printable(job.name)) == job.name;
  const std::string prefix =
      has_own ? fmt::format("jobs.{}.cc", has_plain_name ? job.name : std::to_string(id))
              : "nic.cc";

  Value current = overlay(overlay(usual, Value(nic.control_name), choice, prefix), job_keys["cc"],
                          choice, prefix);
  if (nic.control_name == "none") {
    const std::string control = usual_control(scenario, nic);
    if (control.empty()) return;
    current = Value(control);
    space.switched_on.emplace_back(prefix, current);
  }
  current = resolve(current, choice, prefix);
  space.control = current.kind();
  const KnobRanges ranges = control_ranges(space.control, line_rate);
  if (ranges.empty()) {
    space.notes.push_back(
        fmt::format("weft knows no ranges for the keys of cc {}, so it tried only their defaults.",
                    space.control));
  }
  add_knobs(space, Knob::Part::control, choice, current, prefix, ranges);
}

void add_ecn_knobs(SearchSpace& space, const Scenario& scenario, const Param& schema,
                   Rate port_rate) {
  const Value& keys = scenario.settings["switch"];
  const Param& choice = device_choice(schema, "switch", "ecn");
  const std::string priority = std::to_string(space.priority);
  const Value& of_class = keys["classes"][priority]["ecn"];
  std::string prefix = of_class.given() ? "switch.classes." + priority + ".ecn" : "switch.ecn";
  Value current = resolve(overlay(keys["ecn"], of_class, choice, prefix), choice, prefix);
  if (current.kind() == "none") {
    space.switched_on.emplace_back(prefix, "red");
    current = resolve(space.switched_on.back().value, choice, prefix);
  }
  const Value::List per_rate = current["per_rate"].items();
  for (std::size_t index = 0; index < per_rate.size() && !of_class.given(); ++index) {
    if (per_rate[index]["rate"].rate() != port_rate) continue;
    prefix += fmt::format(".per_rate.{}", index);
    for (const Value::Entry& entry : per_rate[index].entries()) {
      current.edit(entry.key) = entry.value;
    }
    space.notes.push_back(
        fmt::format("The ECN settings are those of ports at {}.", per_rate[index]["rate"].text()));
  }
  add_knobs(space, Knob::Part::ecn, choice, current, prefix,
            ecn_ranges(scenario.switches.variants[0].config.pool, port_rate));
}

}  // namespace

Value Knob::value_at(double position) const {
  const double exact = range->low * std::pow(range->high / range->low, position);
  const double digit = std::max(std::pow(10, std::floor(std::log10(exact)) - 1), range->step);
  const double amount = std::clamp(std::round(exact / digit) * digit, range->low, range->high);
  const std::int64_t count = std::llround(amount);
  switch (type) {
    case Param::Type::time:
      return Value(Time(count));
    case Param::Type::size:
      return Value(Bytes(count));
    case Param::Type::rate:
      return Value(Rate(count));
    case Param::Type::integer:
      return Value(count);
    default:
      return Value(std::round(amount * 1e6) / 1e6);
  }
}

double Knob::position_of(const Value& value) const {
  const std::optional<double> amount = amount_of(value);
  if (!amount) return 0.5;
  return std::log(std::clamp(*amount, range->low, range->high) / range->low) /
         std::log(range->high / range->low);
}

KnobValues SearchSpace::values(Value Knob::*which) const {
  KnobValues all;
  all.reserve(knobs.size());
  for (const Knob& knob : knobs) all.push_back(knob.*which);
  return all;
}

void SearchSpace::repair(KnobValues& values) const {
  Bytes least;
  for (std::size_t index = 0; index < knobs.size(); ++index) {
    if (knobs[index].part != Knob::Part::ecn || !values[index].is<Bytes>()) continue;
    least = std::max(least, values[index].bytes());
    values[index] = Value(least);
  }
}

Changes SearchSpace::changes_for(const KnobValues& values) const {
  Changes changes = switched_on;
  for (std::size_t index = 0; index < knobs.size(); ++index) {
    if (values[index].text() == knobs[index].current.text()) continue;
    changes.emplace_back(knobs[index].path, placed_at(values[index], {}));
  }
  return changes;
}

SearchSpace search_space(const Scenario& scenario, JobId job) {
  const Param schema = scenario_schema(builtin_catalog());
  const Graph& graph = scenario.graph;
  const HostId host = scenario.jobs[job].workload->hosts()[0];
  const Rate port_rate =
      graph.ports(host).empty() ? 400_Gbps : graph.cable(graph.ports(host)[0]).rate;
  SearchSpace space;
  space.priority = scenario.jobs[job].priority;
  space.is_ethernet = !scenario.credits();
  space.control = scenario.jobs[job].nics[0]->control_name;
  if (std::ranges::count(device_choice(schema, "nic", "cc").kinds, space.control, &Kind::name) >
      0) {
    add_control_knobs(space, scenario, job, schema, port_rate);
  } else {
    space.notes.push_back(fmt::format("The keys of plug-in {} were left alone.", space.control));
  }
  if (hears_ecn(space.control)) add_ecn_knobs(space, scenario, schema, port_rate);
  if (scenario.switches.variants.size() > 1 || scenario.nics.variants.size() > 1) {
    space.notes.emplace_back("Whatever the scenario's overrides set was left alone.");
  }
  return space;
}

}  // namespace weft
