// SONiC's COUNTERS_DB as JSON, plain or as `sonic-db-dump` wraps each key.
#include "telemetry/counters/dump.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

using SaiCounters = std::map<std::string, Count>;

const ParsedJson& redis_hash(const ParsedJson& database, const std::string& key) {
  static const ParsedJson none = ParsedJson::object();
  const auto found = database.find(key);
  if (found == database.end()) return none;
  return found->contains("value") ? found->at("value") : *found;
}

void add_sai_counters(const ParsedJson& database, const ParsedJson& oid, SaiCounters& sums) {
  for (const auto& field : redis_hash(database, "COUNTERS:" + oid.get<std::string>()).items()) {
    const std::string& key = field.key();
    const bool is_sai = key.starts_with("SAI_");
    if (!is_sai && !key.starts_with("PFC_WD_QUEUE_STATS_DEADLOCK")) continue;
    if (const auto count = json_count(field.value())) {
      sums[is_sai ? key.substr(std::min(key.find("_STAT_"), key.size() - 6) + 6) : key] += *count;
    }
  }
}

/// The histogram counts every codeword, and so gives the bits that a BER needs.
void add_fec_histogram(const SaiCounters& counters, PortDump& port) {
  Count codewords = 0;
  for (int bin = 0; bin <= kFecBins; ++bin) {
    const auto found = counters.find(fmt::format("IF_IN_FEC_CODEWORD_ERRORS_S{}", bin));
    if (found == counters.end()) continue;
    if (bin == 0 || codewords > 0) codewords += found->second;
    if (bin > 0) port.add(info(fec_bin(bin)).name, found->second);
  }
  if (codewords > 0) port.add(info(Metric::rx_bits).name, codewords * kCodewordBits);
}

void read_counters_db(const ParsedJson& database, Dump& dump) {
  constexpr const char* kPortNames = "COUNTERS_PORT_NAME_MAP";
  if (!database.contains(kPortNames)) {
    throw BadText(
        fmt::format("it lacks {}, which names the ports; dump all of COUNTERS_DB", kPortNames));
  }
  // For a key that never expires, the dump writes its own time.
  if (database[kPortNames].contains("expireat")) {
    dump.clock = json_count(database[kPortNames]["expireat"]);
  }
  std::map<std::string, SaiCounters> queues;
  for (const auto& queue : redis_hash(database, "COUNTERS_QUEUE_NAME_MAP").items()) {
    add_sai_counters(database, queue.value(),
                     queues[queue.key().substr(0, queue.key().rfind(':'))]);
  }
  for (const auto& named : redis_hash(database, kPortNames).items()) {
    SaiCounters counters;
    add_sai_counters(database, named.value(), counters);
    counters.merge(queues[named.key()]);
    PortDump& port = dump.ports.emplace_back(PortDump{"", "", named.key(), true});
    for (const auto& [name, count] : counters) port.add(name, count);
    add_fec_histogram(counters, port);
  }
}

}  // namespace

std::optional<Dump> read_sonic_counters(const ToolOutput& output) {
  if (!output.file.contains("\"COUNTERS:oid:")) return std::nullopt;
  return read_json_dump(output.file, "SONiC COUNTERS_DB", read_counters_db);
}

}  // namespace weft
