// Reads back what `weft metrics` wrote, once it has been through Prometheus.
#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "telemetry/prometheus/series.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

std::int64_t whole_count(long double value) { return std::llround(std::clamp(value, 0.L, 4e18L)); }

Time exported_time(long double seconds) {
  return std::min(Time(whole_count(seconds * 1e12L)), limits::kHorizon);
}

class ExportedRun {
 public:
  explicit ExportedRun(const SeriesSet& series) {
    for (const auto& entry : series) named_[label_of(entry.first, "__name__")].push_back(&entry);
  }

  std::optional<Telemetry> read() && {
    if (named_["weft_port_info"].empty() || named_["weft_time_seconds"].empty()) {
      return std::nullopt;
    }
    read_times();
    read_cabling();
    for (const auto* setting : named_["weft_setting_info"]) {
      run_.settings[label_of(setting->first, "key")] = label_of(setting->first, "value");
    }
    for (const Metric metric : all_metrics()) read_metric(metric);
    read_events();
    read_collectives();
    return std::move(run_);
  }

 private:
  static std::int64_t number(const Labels& labels, const char* name) {
    return parse_integer(label_of(labels, name));
  }
  static std::optional<int> number_if_given(const Labels& labels, const char* name) {
    if (!labels.contains(name)) return std::nullopt;
    return static_cast<int>(number(labels, name));
  }
  template <class Known, class Key>
  static auto known(const Known& all, const Key& key) {
    const auto found = all.find(key);
    if (found == all.end()) {
      throw BadText("weft's series name a node or port that they lack; read all of them");
    }
    return found->second;
  }
  PortIndex port_of(const Labels& labels) const {
    return known(ports_, std::pair(label_of(labels, "node"), label_of(labels, "port")));
  }

  void read_times() {
    for (const auto* clock : named_["weft_time_seconds"]) {
      for (const auto& [stamp, seconds] : clock->second) {
        if (!run_.times.empty() && exported_time(seconds) <= run_.times.back()) {
          throw BadText("this range holds several of weft's runs; narrow it to one");
        }
        stamps_.push_back(stamp);
        run_.times.push_back(exported_time(seconds));
      }
    }
  }

  void read_cabling() {
    auto& ports = named_["weft_port_info"];
    std::ranges::sort(ports, {}, [](const auto* port) { return port->second.begin()->second; });
    for (const auto* port : ports) {
      const Labels& labels = port->first;
      const std::string node = label_of(labels, "node");
      const auto [device, is_new] = devices_.try_emplace(node, run_.devices.size());
      if (is_new) {
        run_.devices.push_back({node, static_cast<int>(number(labels, "tier")),
                                number_if_given(labels, "switch_plane"),
                                number_if_given(labels, "jobs")});
      }
      ports_[{node, label_of(labels, "port")}] = static_cast<PortIndex>(run_.ports.size());
      run_.ports.push_back({device->second,
                            label_of(labels, "port"),
                            Rate(std::max<std::int64_t>(number(labels, "rate_bps"), 0)),
                            {},
                            std::clamp(Time(number(labels, "delay_ps")), {}, limits::kDuration)});
    }
    for (std::size_t index = 0; index < ports.size(); ++index) {
      const Labels& labels = ports[index]->first;
      if (!labels.contains("peer")) continue;
      run_.ports[index].peer =
          known(ports_, std::pair(label_of(labels, "peer"), label_of(labels, "peer_port")));
    }
  }

  void read_metric(Metric metric) {
    const MetricInfo& about = info(metric);
    for (const auto* complete : named_["weft_metric_info"]) {
      if (label_of(complete->first, "metric") == about.name) run_[metric].covers_all = true;
    }
    const char* suffix = about.type == MetricInfo::Type::counter ? "_total" : "";
    std::map<PortIndex, const Samples*> rows;
    for (const auto* series : named_[fmt::format("weft_{}{}", about.name, suffix)]) {
      rows[port_of(series->first)] = &series->second;
    }
    for (const auto& [port, samples] : rows) {
      std::vector<std::int64_t> values;
      for (const std::int64_t stamp : stamps_) {
        const auto after = samples->upper_bound(stamp);
        values.push_back(
            whole_count((after == samples->begin() ? after : std::prev(after))->second));
      }
      const std::int64_t resting = resting_value(metric, run_.ports[port]);
      if (run_[metric].covers_all && std::ranges::count(values, resting) == std::ssize(values)) {
        continue;
      }
      std::ranges::copy(values, run_[metric].edit(port, values.size()).begin());
    }
  }

  void read_events() {
    for (const auto* series : named_["weft_event_seconds"]) {
      const Labels& labels = series->first;
      for (int kind = 0; kind < kEventKinds; ++kind) {
        const auto what = static_cast<Event::What>(kind);
        if (label_of(labels, "event") != name_of(what)) continue;
        for (const auto& [stamp, seconds] : series->second) {
          run_.events.push_back(
              {exported_time(seconds), what, known(devices_, label_of(labels, "node")),
               labels.contains("port") ? std::optional(port_of(labels)) : std::nullopt});
        }
      }
    }
    std::ranges::sort(run_.events);
  }

  void read_collectives() {
    std::map<std::string, std::uint32_t> groups;
    auto& listed = named_["weft_communicator_info"];
    std::ranges::sort(listed, {}, [](const auto* one) { return one->second.begin()->second; });
    for (const auto* group : listed) {
      const std::string name = label_of(group->first, "communicator");
      groups[name] = static_cast<std::uint32_t>(run_.communicators.size());
      run_.communicators.push_back({name, static_cast<std::uint32_t>(number(group->first, "ranks")),
                                    static_cast<std::uint32_t>(number(group->first, "servers"))});
    }
    std::map<Labels, std::map<std::string, const Samples*>> ranks;
    for (const char* field : {"seconds", "end_seconds", "sequence", "bytes"}) {
      for (const auto* series : named_[fmt::format("weft_collective_{}", field)]) {
        Labels labels = series->first;
        labels.erase("__name__");
        ranks[labels][field] = &series->second;
      }
    }
    for (const auto& [labels, fields] : ranks) {
      for (const auto& [stamp, seconds] : *known(fields, "seconds")) {
        const Time end = exported_time(known(*known(fields, "end_seconds"), stamp));
        run_.collectives.push_back({known(groups, label_of(labels, "communicator")),
                                    whole_count(known(*known(fields, "sequence"), stamp)),
                                    static_cast<std::uint32_t>(number(labels, "rank")),
                                    known(devices_, label_of(labels, "node")),
                                    label_of(labels, "operation"),
                                    Bytes(whole_count(known(*known(fields, "bytes"), stamp))),
                                    end - std::min(end, exported_time(seconds)), end});
      }
    }
    std::ranges::sort(run_.collectives, {}, [](const CollectiveRecord& record) {
      return std::tuple(record.communicator, record.sequence, record.rank);
    });
  }

  std::map<std::string, std::vector<const SeriesSet::value_type*>> named_;
  std::vector<std::int64_t> stamps_;
  std::map<std::string, DeviceIndex> devices_;
  std::map<std::pair<std::string, std::string>, PortIndex> ports_;
  Telemetry run_;
};

}  // namespace

std::optional<Telemetry> exported_run(const SeriesSet& series) {
  return ExportedRun(series).read();
}

}  // namespace weft
