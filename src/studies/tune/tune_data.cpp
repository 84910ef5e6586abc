// The outcome of a tuning as JSON.
#include <array>

#include "studies/report_parts.hpp"
#include "studies/tune/device_settings.hpp"
#include "studies/tune/tune_report.hpp"

namespace weft {
namespace {

Json confirmation_json(const Tuning& tuning) {
  if (tuning.fresh_before.empty()) return {};
  Json seeds = Json::array();
  for (const JobFigures& run : tuning.fresh_before) seeds.push_back(run.seed);
  return {{"seeds", seeds},
          {"before_us", times_us(tuning.fresh_before)},
          {"after_us", times_us(tuning.fresh_after)},
          {"gain_us", tuning.gain_us.mean},
          {"margin_us", tuning.gain_us.margin}};
}

Json limits_json(const Tuning& tuning) {
  constexpr std::array kNames = {"p99_packet_us", "peak_queue_bytes", "slowdown"};
  Json all = Json::array();
  for (const Limit& limit : tuning.limits) {
    const bool is_queue = limit.kind == Limit::Kind::queue;
    all.push_back({{"name", kNames.at(static_cast<std::size_t>(limit.kind))},
                   {"job", is_queue ? Json() : Json(tuning.scenario->jobs[limit.job].name)},
                   {"before", limit.shown(limit.before)},
                   {"limit", limit.shown(limit.most())},
                   {"after", limit.after ? Json(limit.shown(*limit.after)) : Json()},
                   {"held", limit.holds()}});
  }
  return all;
}

}  // namespace

Json tune_json(const Tuning& tuning) {
  constexpr std::array kVerdicts = {"improved",        "nothing-better", "not-confirmed",
                                    "nothing-to-tune", "unfinished",     "interrupted"};
  const bool improved = tuning.verdict == Tuning::Verdict::improved;
  const DeviceSettings devices =
      improved ? device_settings(tuning.space, tuning.values) : DeviceSettings{};
  Json json = document_head("tune", tuning.scenario->name);
  json.update({{"job", tuning.scenario->jobs[tuning.job].name},
               {"improved", improved},
               {"verdict", kVerdicts.at(static_cast<std::size_t>(tuning.verdict))},
               {"before_us", tuning.before.time_us},
               {"after_us", tuning.after.time_us},
               {"ideal_us", tuning.before.ideal_us},
               {"set", changes_json(tuning.changes)},
               {"saving_per_day", tuning.saving_per_day()},
               {"saving_once", tuning.saving_once()},
               {"limits", tuning.trials.empty() ? Json::array() : limits_json(tuning)},
               {"cost", rates_json(tuning.rates)},
               {"communication_share", tuning.before.communication_share},
               {"runs", tuning.runs},
               {"search_seeds", tuning.search_seeds},
               {"confirmation", confirmation_json(tuning)},
               {"nvue", or_null(devices.nvue)},
               {"sonic", devices.sonic.empty() ? Json() : Json::parse(devices.sonic)},
               {"mlx5", or_null(devices.mlx5)},
               {"mlx5_driver", devices.mlx5.empty() ? Json() : Json(kSysfsDriver)},
               {"notes", tuning.notes}});
  if (!tuning.before.failure.empty()) json["reason"] = tuning.before.failure;
  if (tuning.best_trial_us) {
    json["best_trial"] = {{"time_us", *tuning.best_trial_us},
                          {"set", changes_json(tuning.space.changes_for(tuning.values))}};
  }
  return json;
}

}  // namespace weft
