#include "report/html/gauges.hpp"

#include <map>

namespace weft::report {
namespace {

using Intervals = std::span<const Interval>;
using Metrics = std::vector<Metric>;
using Reader = decltype(Gauge::read);

Reader sum_of_rises(const Telemetry& telemetry, const Metrics& metrics) {
  return [&telemetry, metrics](PortIndex port, Intervals intervals, std::span<float> values) {
    bool any = false;
    for (const Metric metric : metrics) {
      const auto row = telemetry[metric].of(port);
      if (row.empty()) continue;
      if (!std::exchange(any, true)) std::ranges::fill(values, 0.0F);
      for (std::size_t i = 0; i < intervals.size(); ++i) {
        values[i] += static_cast<float>(rise(row, intervals[i].from, intervals[i].to));
      }
    }
    return any;
  };
}

/// The percentage of each interval that was taken up, at `picoseconds(port)` for each count.
template <class Picoseconds>
Reader share_of_time(const Telemetry& telemetry, const Metrics& metrics, Picoseconds picoseconds) {
  return [&telemetry, picoseconds, count = sum_of_rises(telemetry, metrics)](
             PortIndex port, Intervals intervals, std::span<float> values) {
    const auto each = static_cast<float>(100 * picoseconds(port));
    if (each <= 0 || !count(port, intervals, values)) return false;
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const Time length = std::max(length_of(telemetry, intervals[i]), 1_ps);
      // A frame counts whole when it starts, so a short interval can seem more than full.
      values[i] = std::min(values[i] * each / static_cast<float>(length.count()), 100.0F);
    }
    return true;
  };
}

Gauge load_gauge(const Telemetry& telemetry) {
  const bool rates = std::ranges::any_of(telemetry.ports,
                                         [](const DevicePort& port) { return port.rate > Rate{}; });
  if (!rates || telemetry.times.size() < 2) {
    return {
        "Traffic", "Bytes sent", "B", false, 1, false, sum_of_rises(telemetry, {Metric::tx_bytes})};
  }
  const auto byte_time = [&telemetry](PortIndex port) {
    const Rate rate = telemetry.ports[port].rate;
    return rate > Rate{} ? 8 * (1_s).real() / rate.real() : 0;
  };
  return {"Load",
          "Share of the link's rate in use",
          "%",
          false,
          100,
          false,
          share_of_time(telemetry, {Metric::tx_bytes}, byte_time)};
}

Reader queue_peaks(const Telemetry& telemetry) {
  return [&queues = telemetry[queue_metric(telemetry)]](PortIndex port, Intervals intervals,
                                                        std::span<float> values) {
    const auto row = queues.of(port);
    if (row.empty()) return false;
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      values[i] = static_cast<float>(peak(row, intervals[i]));
    }
    return true;
  };
}

Reader error_ratios(const Telemetry& telemetry) {
  return [&telemetry](PortIndex port, Intervals intervals, std::span<float> values) {
    if (telemetry[Metric::fec_corrected_bits].of(port).empty()) return false;
    const BitErrors errors(telemetry, port);
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const auto ratios = errors.between(intervals[i].from, intervals[i].to);
      values[i] = ratios ? static_cast<float>(ratios->pre_fec) : 0;
    }
    return true;
  };
}

/// From when until when each port was out of the routes, for its errors or for maintenance.
std::multimap<PortIndex, std::pair<Time, Time>> drains_by_port(const Telemetry& telemetry) {
  std::multimap<PortIndex, std::pair<Time, Time>> drains;
  for (auto event = telemetry.events.begin(); event != telemetry.events.end(); ++event) {
    if (event->what == Event::What::link_drained && event->port) {
      drains.emplace(*event->port, std::pair(event->at, kNever));
    }
    if (event->what != Event::What::maintenance_begins) continue;
    const auto end = std::find_if(event, telemetry.events.end(), [&](const Event& later) {
      return later.what == Event::What::maintenance_ends && later.device == event->device;
    });
    for (PortIndex port = 0; port < telemetry.ports.size(); ++port) {
      if (telemetry.ports[port].device != event->device) continue;
      drains.emplace(port, std::pair(event->at, end == telemetry.events.end() ? kNever : end->at));
    }
  }
  return drains;
}

}  // namespace

std::vector<Gauge> gauges_of(const Telemetry& telemetry) {
  using enum Metric;
  std::vector<Gauge> gauges;
  const auto known = [&](const Metrics& metrics) {
    return std::ranges::any_of(metrics, [&](Metric one) { return is_known(telemetry, one); });
  };
  const auto add_count = [&](const char* name, const char* meaning, const Metrics& metrics,
                             bool only_if_seen) {
    if (!known(metrics)) return;
    gauges.push_back({name, meaning, "", true, 10, only_if_seen, sum_of_rises(telemetry, metrics)});
  };
  if (known({tx_bytes})) gauges.push_back(load_gauge(telemetry));
  if (known({queue_watermark, queue_bytes})) {
    gauges.push_back({"Queue", "Longest egress queue", "B", false, (200_KB).real(), false,
                      queue_peaks(telemetry)});
  }
  if (const Metrics waits = {rx_pause_duration, xmit_wait};
      known(waits) && telemetry.times.size() > 1) {
    gauges.push_back({"Pauses", "Share of the time paused, or out of credits", "%", false, 10,
                      false,
                      share_of_time(telemetry, waits, [](PortIndex) { return (1_ns).real(); })});
  } else {
    add_count("Pauses", "Pause frames sent and received", {tx_pause, rx_pause}, false);
  }
  add_count("Credit waits", "Ticks with data but no credit", {xmit_wait_ticks}, true);
  add_count("Errors", "Discards, damaged frames and symbol errors",
            {tx_discards, rx_discards, crc_errors, symbol_errors}, false);
  add_count("ECN marks", "Packets marked", {ecn_marked}, true);
  add_count("Trims", "Packets cut down to their header", {trimmed}, true);
  add_count("Uncorrectable", "Codewords that FEC could not repair", {fec_uncorrectable}, true);
  gauges.push_back(
      {"Pre-FEC BER", "Bit error ratio before FEC", "", true, 1e-4, true, error_ratios(telemetry)});
  return gauges;
}

Gauge link_state_gauge(const Telemetry& telemetry) {
  const auto read = [&telemetry, drains = drains_by_port(telemetry)](
                        PortIndex port, Intervals intervals, std::span<float> values) {
    const auto [first_drain, end_of_drains] = drains.equal_range(port);
    const auto up = telemetry[Metric::link_up].of(port);
    const auto speed = telemetry[Metric::speed].of(port);
    const auto downs = telemetry[Metric::link_down_events].of(port);
    if (up.empty() && speed.empty() && first_drain == end_of_drains) return false;
    const std::int64_t nominal = resting_value(Metric::speed, telemetry.ports[port]);
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const auto [from, to] = intervals[i];
      bool down = from < to && rise(downs, from, to) > 0;
      bool slow = false;
      for (std::size_t sample = std::min(from + 1, to); sample <= to; ++sample) {
        down = down || (!up.empty() && up[sample] == 0);
        slow = slow || (!speed.empty() && speed[sample] < nominal);
      }
      const auto covers = [&, interval = intervals[i]](const auto& drain) {
        return drain.second.first < telemetry.times[interval.to] &&
               drain.second.second > telemetry.times[interval.from];
      };
      values[i] = down ? 3.0F : static_cast<float>(slow);
      if (std::any_of(first_drain, end_of_drains, covers)) values[i] = 2;
    }
    return true;
  };
  return {.name = "State", .meaning = "", .read = read};
}

}  // namespace weft::report
