// Turns a run's samples and logs into what an operator would collect.
#include <algorithm>
#include <numeric>
#include <set>

#include "core/poisson_clock.hpp"
#include "runtime/recorder.hpp"

namespace weft {
namespace {

void add_cabling(const Graph& graph, Telemetry& telemetry) {
  const std::vector<int> heights = graph.heights();
  telemetry.devices.reserve(graph.nodes());
  telemetry.ports.reserve(2 * graph.links().size());
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    Device& device = telemetry.devices.emplace_back(Device{graph.name(node)});
    if (!graph.is_host(node)) device.tier = std::max(heights[node], 1);
    if (!graph.is_host(node) && graph.planes() > 1) {
      device.plane = static_cast<int>((node - graph.hosts()) / (graph.switches() / graph.planes()));
    }
    int number = 0;
    for (const Graph::End& end : graph.ports(node)) {
      telemetry.ports.push_back({node, std::to_string(number++), graph.cable(end).rate,
                                 port_index(graph, end.peer, end.peer_port),
                                 graph.cable(end).delay});
    }
  }
}

void add_settings(const Value& value, const std::string& key, Telemetry& telemetry) {
  if (value.is_scalar()) telemetry.settings[key] = value.text();
  if (value.is<Value::Map>()) {
    for (const Value::Entry& entry : value.entries()) {
      add_settings(entry.value, entry.key == "kind" ? key : key + '.' + entry.key, telemetry);
    }
  }
  for (std::size_t index = 0; value.is<Value::List>() && index < value.items().size(); ++index) {
    add_settings(value.items()[index], fmt::format("{}.{}", key, index), telemetry);
  }
}

/// With a row for every port, in their order.
Recording joined(std::vector<Recording> parts, std::size_t ports) {
  if (parts.size() == 1) return std::move(parts.front());
  Recording whole{std::vector<PortIndex>(ports), parts.front().times,
                  std::vector<Sample>(parts.front().times.size())};
  std::iota(whole.ports.begin(), whole.ports.end(), 0);
  for (const Recording& part : parts) {
    for (std::size_t sample = 0; sample < whole.samples.size(); ++sample) {
      for (std::size_t column = 0; column < Sample::kColumns; ++column) {
        const std::vector<std::int64_t>& values = part.samples[sample].columns[column];
        std::vector<std::int64_t>& all = whole.samples[sample].columns[column];
        if (!values.empty()) all.resize(ports);
        for (std::size_t row = 0; row < values.size(); ++row) all[part.ports[row]] = values[row];
      }
    }
  }
  return whole;
}

/// Adds `sign` times one column to a series. `at_peer` puts it in the row of the link's other end.
void add_column(const Recording& recording, std::size_t column, Metric metric, Telemetry& telemetry,
                bool at_peer = false, std::int64_t sign = 1) {
  std::vector<std::pair<std::size_t, const std::int64_t*>> filled;
  for (std::size_t sample = 0; sample < recording.samples.size(); ++sample) {
    const std::vector<std::int64_t>& values = recording.samples[sample].columns[column];
    if (!values.empty()) filled.emplace_back(sample, values.data());
  }
  for (std::size_t row = 0; !filled.empty() && row < recording.ports.size(); ++row) {
    if (std::ranges::all_of(filled, [row](const auto& entry) { return entry.second[row] == 0; })) {
      continue;
    }
    const PortIndex port = recording.ports[row];
    const std::span<std::int64_t> series = telemetry[metric].edit(
        at_peer ? *telemetry.ports[port].peer : port, telemetry.times.size());
    for (const auto& [sample, values] : filled) series[sample] += sign * values[row];
  }
}

/// A port has received what its peer sent, but for what was lost or is still on its way.
void add_samples(const Recording& recording, Telemetry& telemetry) {
  const auto column = [](Metric metric) { return static_cast<std::size_t>(metric); };
  for (std::size_t index = 0; index < kMetrics; ++index) {
    add_column(recording, index, static_cast<Metric>(index), telemetry);
  }
  add_column(recording, column(Metric::tx_bytes), Metric::rx_bytes, telemetry, true);
  add_column(recording, column(Metric::tx_packets), Metric::rx_packets, telemetry, true);
  add_column(recording, Sample::kMissingBytes, Metric::rx_bytes, telemetry, false, -1);
  add_column(recording, Sample::kMissingPackets, Metric::rx_packets, telemetry, false, -1);
}

void add_jobs(const Recording& recording, Telemetry& telemetry) {
  const std::vector<std::int64_t>& hashes = recording.samples.back().columns[Sample::kJobs];
  std::map<std::int64_t, int> numbers;
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (hashes[row] == 0) continue;
    telemetry.devices[telemetry.ports[recording.ports[row]].device].job =
        numbers.try_emplace(hashes[row], static_cast<int>(numbers.size())).first->second;
  }
}

void add_nominal_states(Telemetry& telemetry) {
  for (const Metric metric : {Metric::link_up, Metric::speed}) {
    for (const PortIndex port : telemetry[metric].ports()) {
      const std::int64_t nominal =
          metric == Metric::speed ? telemetry.ports[port].rate.count() / (1_Mbps).count() : 1;
      for (std::int64_t& value : telemetry[metric].edit(port, telemetry.times.size())) {
        value += nominal;
      }
    }
  }
}

/// Even a healthy optic has a few bit errors, which a diagnosis must not mistake for a fault.
void add_healthy_errors(Seed seed, Telemetry& telemetry) {
  const CodewordOdds odds = codeword_odds(kHealthyBer, 0);
  const std::vector<Time>& times = telemetry.times;
  for (PortIndex port = 0; port < telemetry.ports.size(); ++port) {
    for (int symbols = 1; symbols <= 2; ++symbols) {
      const auto expected = [&](Time time) {
        return codewords_in(time, telemetry.ports[port].rate) *
               odds.with_errors.at(static_cast<std::size_t>(symbols));
      };
      PoissonClock clock(seed.of(port).of(static_cast<std::uint64_t>(symbols)));
      if (clock.reaches(1) > expected(times.back())) continue;
      const std::span<std::int64_t> bin = telemetry[fec_bin(symbols)].edit(port, times.size());
      const std::span<std::int64_t> words =
          telemetry[Metric::fec_corrected].edit(port, times.size());
      const std::span<std::int64_t> bits =
          telemetry[Metric::fec_corrected_bits].edit(port, times.size());
      for (std::size_t sample = 0; sample < times.size(); ++sample) {
        const std::int64_t count = clock.count(expected(times[sample]));
        bin[sample] += count;
        words[sample] += count;
        bits[sample] += count * symbols;
      }
    }
  }
}

void add_collectives(const Scenario& scenario, const CollectiveLog& log, Telemetry& telemetry) {
  std::vector<CollectiveLog::Entry> entries = log.entries();
  std::ranges::sort(entries, {}, [](const CollectiveLog::Entry& entry) {
    return std::tuple(entry.job, entry.call.communicator, entry.call.sequence, entry.call.rank);
  });
  const CollectiveLog::Entry* last = nullptr;
  std::set<std::uint32_t> servers;
  for (const CollectiveLog::Entry& entry : entries) {
    const CollectiveCall& call = entry.call;
    if (last == nullptr || last->job != entry.job || last->call.communicator != call.communicator) {
      const Job& job = scenario.jobs[entry.job];
      std::string name = job.workload->communicator_name(call.communicator);
      if (name.empty() && call.communicator > 0) name = std::to_string(call.communicator);
      telemetry.communicators.push_back(
          {name.empty() ? job.name : job.name + '/' + name, call.ranks});
      servers.clear();
    }
    last = &entry;
    servers.insert(scenario.graph.servers().server_of(entry.host));
    telemetry.communicators.back().servers = static_cast<std::uint32_t>(servers.size());
    telemetry.collectives.push_back({static_cast<std::uint32_t>(telemetry.communicators.size() - 1),
                                     call.sequence, call.rank, entry.host,
                                     nccl_name(call.operation), call.size, call.start, entry.end});
  }
}

}  // namespace

Telemetry make_telemetry(const Scenario& scenario, std::vector<Recording> recordings,
                         const EventLog& log, const CollectiveLog& collectives) {
  Telemetry telemetry;
  add_cabling(scenario.graph, telemetry);
  for (const char* device : {"switch", "nic"}) {
    add_settings(scenario.settings[device], device, telemetry);
  }
  telemetry.times = recordings.front().times;
  {
    const Recording whole = joined(std::move(recordings), telemetry.ports.size());
    add_samples(whole, telemetry);
    add_jobs(whole, telemetry);
  }
  add_nominal_states(telemetry);
  add_healthy_errors(scenario.seeds().of("healthy errors"), telemetry);
  for (const Metric metric : all_metrics()) telemetry[metric].covers_all = is_simulated(metric);
  telemetry.events = log.events();
  add_collectives(scenario, collectives, telemetry);
  return telemetry;
}

}  // namespace weft
