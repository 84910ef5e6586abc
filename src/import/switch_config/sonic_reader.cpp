// Reads the tables of SONiC's config_db.json.
#include <algorithm>

#include "core/spelling.hpp"
#include "import/switch_config/config_tables.hpp"
#include "io/document.hpp"

namespace weft {
namespace {

enum class Keyed { by_name, by_ports, by_queues };

const std::map<std::string, Keyed>& sonic_tables() {
  using enum Keyed;
  static const std::map<std::string, Keyed> tables = {
      {"BUFFER_PG", by_queues},
      {"BUFFER_POOL", by_name},
      {"BUFFER_PROFILE", by_name},
      {"BUFFER_QUEUE", by_queues},
      {"CABLE_LENGTH", by_name},
      {"DEFAULT_LOSSLESS_BUFFER_PARAMETER", by_name},
      {"DEVICE_METADATA", by_name},
      {"DEVICE_NEIGHBOR", by_name},
      {"DEVICE_NEIGHBOR_METADATA", by_name},
      {"DSCP_TO_TC_MAP", by_name},
      {"PFC_WD", by_ports},
      {"PORT", by_name},
      {"PORT_QOS_MAP", by_ports},
      {"QUEUE", by_queues},
      {"SCHEDULER", by_name},
      {"TC_TO_QUEUE_MAP", by_name},
      {"WRED_PROFILE", by_name}};
  return tables;
}

/// "Ethernet0,Ethernet4|3-4" stands for four rows. A chassis puts its card and chip in front.
std::vector<std::string> expand_key(const std::string& table, const std::string& key,
                                    const Where& where) {
  const Keyed keyed = sonic_tables().at(table);
  if (keyed == Keyed::by_name) return {key};
  const std::vector<std::string> parts = split(key, '|');
  if (keyed == Keyed::by_queues && parts.size() < 2) {
    refuse(where, "{}: {} names no queue; write it like Ethernet0|3-4", table, in_quotes(key));
  }
  constexpr std::size_t kLastQueue = 255;
  std::vector<std::string> rows;
  for (const std::string& port :
       split(parts[parts.size() - (keyed == Keyed::by_queues ? 2 : 1)], ',')) {
    if (same_name(port, "global") || same_name(port, "cpu")) continue;
    if (keyed == Keyed::by_ports) {
      rows.emplace_back(trimmed(port));
      continue;
    }
    for (const std::size_t queue : numbers_in(Value(parts.back(), where), table, kLastQueue)) {
      rows.push_back(fmt::format("{}|{}", trimmed(port), queue));
    }
  }
  return rows;
}

/// An old reference reads "[BUFFER_POOL|name]", and a new one "name".
Value plain_field(const Value& value) {
  std::string text(trimmed(value.text()));
  if (value.is<Value::List>()) {
    for (const Value& item : value.items()) text += (text.empty() ? "" : ",") + item.text();
  }
  const std::size_t bar = text.find('|');
  if (text.starts_with('[') && text.ends_with(']') && bar != std::string::npos) {
    text = text.substr(bar + 1, text.size() - bar - 2);
  }
  return Value(text, value.where());
}

void add_rows(const std::string& table, const std::string& key, const Value& fields,
              ConfigTables& config) {
  for (const std::string& name : expand_key(table, key, fields.where())) {
    ConfigTables::Fields& row = config.tables[table][name];
    for (const auto& [field, value] : entries_of(fields, key)) {
      if (value.given()) row[field] = plain_field(value);
    }
  }
}

/// A dump of the database has "PORT|Ethernet0" where the file has a table and a key.
std::string table_in(const std::string& key) { return key.substr(0, key.find('|')); }

}  // namespace

bool is_sonic(const Value& document) {
  return document.is<Value::Map>() &&
         std::ranges::any_of(document.entries(), [](const Value::Entry& entry) {
           return sonic_tables().contains(table_in(entry.key));
         });
}

ConfigTables read_sonic(const SourceFile& file, const Value& document) {
  ConfigTables config{.dialect = ConfigTables::Dialect::sonic, .path = file.path};
  for (const auto& [name, rows] : document.entries()) {
    const std::string table = table_in(name);
    if (!sonic_tables().contains(table)) {
      config.ignored.insert(table);
    } else if (table != name) {
      add_rows(table, name.substr(table.size() + 1),
               rows["value"].is<Value::Map>() ? rows["value"] : rows, config);
    } else {
      for (const auto& [key, fields] : entries_of(rows, table)) {
        add_rows(table, key, fields, config);
      }
    }
  }
  config.hostname = config.get("DEVICE_METADATA", "localhost", "hostname").text();
  return config;
}

}  // namespace weft
