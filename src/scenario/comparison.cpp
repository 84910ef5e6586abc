#include "scenario/comparison.hpp"

#include "core/spelling.hpp"
#include "scenario/parts.hpp"
#include "settings/resolve.hpp"

namespace weft {
namespace {

void check_variant_key(const std::string& variant, const Value::Entry& change,
                       const Param& schema) {
  const Where& where = change.value.where();
  const std::string first(trimmed(change.key.substr(0, change.key.find('.'))));
  if (change.key.find('=') != std::string::npos) {
    refuse(where, "{}: write {} as key: value", variant, in_quotes(change.key));
  }
  if (same_name(first, "variants")) {
    refuse(where, "{}: variants do not nest; add another variant", variant);
  }
  if (find_field(schema, "", first) == nullptr) {
    std::vector<std::string> known;
    known.reserve(schema.fields.size());
    for (const Param& field : schema.fields) known.push_back(field.key);
    refuse(where, "{}: unknown key {}; a key is a whole path, like nic.cc; {}", variant,
           in_quotes(first), suggest(first, known));
  }
  if (!change.value.given()) {
    refuse(where, "{}: {} has no value; give one or remove the key", variant,
           in_quotes(change.key));
  }
}

}  // namespace

Param cost_param() {
  return param::group(
             "cost", "What a slowdown and the fabric cost",
             {param::number("gpu_hour", "10", "Dollars for one GPU and hour").range(0, 1e6),
              param::integer("gpus", "", "The GPUs that wait for the job; its hosts by default")
                  .range(0, 1e9),
              parts_param()})
      .optional();
}

Param variants_param() {
  return param::table("variants",
                      "For `compare`: names, each with the keys that it changes, as dotted paths",
                      param::patch("", ""));
}

CostRates cost_rates(const Value& settings, std::size_t job_hosts) {
  const Value cost =
      settings["cost"].given() ? settings["cost"] : resolve(Value(Value::Map{}), cost_param(), "");
  return {cost["gpu_hour"].number(), cost["gpus"].value_or(static_cast<std::int64_t>(job_hosts))};
}

void check_variants(const Value& variants, const Param& schema) {
  for (const Value::Entry& variant : variants.entries()) {
    const std::string path = child_path("variants", printable(variant.key));
    if (!variant.value.is<Value::Map>()) {
      refuse(variant.value.where(),
             "{} must be keys with values, like {{nic.cc: none}}, or {{}} for no change", path);
    }
    for (const Value::Entry& change : variant.value.entries()) {
      check_variant_key(path, change, schema);
    }
  }
}

}  // namespace weft
