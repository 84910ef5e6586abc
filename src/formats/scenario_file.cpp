#include "formats/scenario_file.hpp"

#include <unistd.h>

#include <charconv>
#include <fstream>

#include "core/resolve.hpp"
#include "core/spelling.hpp"
#include "formats/files.hpp"
#include "formats/plugins.hpp"
#include "formats/size_cdf.hpp"
#include "formats/traces/readers.hpp"
#include "formats/traces/trace_file.hpp"
#include "formats/traffic_file.hpp"
#include "scenario/layers.hpp"
#include "scenario/subnet.hpp"
#include "scenario/yaml.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

void check_destination(const Value& to, const fs::path& original) {
  const fs::path path = to.text();
  const std::string name = printable(to.text());
  std::error_code absent;
  if (fs::exists(path, absent) && !fs::is_regular_file(path, absent)) {
    refuse(to.where(), "to: {} is a folder or a device; name a file", name);
  }
  if (fs::equivalent(path, original, absent)) {
    refuse(to.where(), "to: {} is the file that is sent; name another", name);
  }
  if (!fs::is_directory(path.parent_path(), absent) ||
      access(path.parent_path().c_str(), W_OK) != 0) {
    refuse(to.where(), "to: cannot write {}; name a file in a folder that exists and is writable",
           name);
  }
}

class DiskJobFiles final : public JobFiles {
 public:
  explicit DiskJobFiles(std::vector<std::string>& warnings) : warnings_(warnings) {}

  Traffic trace(const Value& path, const std::vector<std::optional<HostId>>& hosts) const override {
    const SourceFile source = SourceFile::read(path.text(), path.where());
    const bool is_matrix = is_htsim_traffic(source);
    if (!is_matrix && !is_ns3_flows(source)) {
      refuse(path.where(),
             "{} is neither an htsim .cm file nor an ns-3 flow file, nor a GOAL, Chakra or SimAI "
             "trace; check the path",
             printable(path.text()));
    }
    TrafficFile file = is_matrix ? read_htsim_traffic(source) : read_ns3_flows(source);
    warn(path, file.ignored);
    for (std::size_t index = 0; index < file.lines.size(); ++index) {
      Flow& flow = file.traffic.flows[index];
      if (flow.src == flow.dst) {
        refuse(file.lines[index], "a flow goes from node {} to itself; change one end", flow.src);
      }
      for (HostId* end : {&flow.src, &flow.dst}) {
        if (*end >= hosts.size() || !hosts[*end]) {
          refuse(file.lines[index],
                 "node {} is not among the job's hosts; use a larger topology, or set the job's "
                 "hosts and node_ids",
                 *end);
        }
        *end = *hosts[*end];
      }
    }
    warn(path, file.ignored);
    return std::move(file.traffic);
  }

  std::unique_ptr<TaskPlan> tasks(const Value& path, std::size_t hosts) const override {
    const std::unique_ptr<TaskTrace> trace = read_trace(path.text(), path.where(), hosts);
    if (!trace) return nullptr;
    warn(path, trace->remarks);
    return std::make_unique<TaskPlan>(std::move(trace->plan));
  }

  std::vector<std::byte> bytes(const Value& path, const Value& to) const override {
    const std::string name = printable(path.text());
    std::error_code problem;
    const std::uintmax_t size = fs::file_size(path.text(), problem);
    if (problem) {
      refuse(path.where(), "cannot read {}: {}; name a plain file", name, problem.message());
    }
    if (size == 0 || std::cmp_greater(size, limits::kFileSize.count())) {
      refuse(path.where(), "{} has {} bytes; a file job carries 1B to {}", name, size,
             to_text(limits::kFileSize));
    }
    if (to.given()) check_destination(to, path.text());
    std::vector<std::byte> bytes(size);
    if (!std::ifstream(path.text(), std::ios::binary)
             .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
      refuse(path.where(), "cannot read {}; check its permissions", name);
    }
    return bytes;
  }

  SizeDistribution sizes(const Value& path, std::optional<Bytes> unit) const override {
    return read_size_cdf(SourceFile::read(path.text(), path.where()), unit);
  }

 private:
  void warn(const Value& path, const std::vector<std::string>& remarks) const {
    for (const std::string& remark : remarks) {
      warnings_.push_back(fmt::format("{}: {}", printable(path.text()), remark));
    }
  }

  std::vector<std::string>& warnings_;
};

Value anchored(const Value& path, const fs::path& folder) {
  return Value(fs::absolute(folder / path.text()).string(), path.where());
}

/// Makes every path absolute, so that the resolved scenario works wherever it is saved.
void anchor_paths(Value& value, const Param& param, const fs::path& folder) {
  if (param.type == Param::Type::path) {
    value = anchored(value, folder);
  } else if (param.type == Param::Type::list) {
    for (Value& item : value.edit_items()) anchor_paths(item, param.fields[0], folder);
  } else if (param.type == Param::Type::group || param.type == Param::Type::choice) {
    const std::string kind = value.kind();
    for (Value::Entry& entry : value.edit_entries()) {
      if (const Param* field = find_field(param, kind, entry.key)) {
        anchor_paths(entry.value, *field, folder);
      }
    }
  }
}

void refuse_newer_format(const std::string& text, const Where& source) {
  if (!text.starts_with(kSavedScenario)) return;
  int format = 0;
  std::from_chars(text.data() + kSavedScenario.size(), text.data() + text.size(), format);
  if (format <= kFormat) return;
  refuse(source.at_line(1),
         "this scenario is in format {}, and this weft reads {}; use a newer weft", format,
         kFormat);
}

}  // namespace

Scenario load_scenario(const fs::path& path, const std::vector<std::string>& assignments) {
  return load_scenario_text(read_text(path, {}, limits::kScenarioSize),
                            Where(printable(path.string())), path.parent_path(), assignments);
}

Scenario load_scenario_text(const std::string& text, const Where& source, const fs::path& folder,
                            const std::vector<std::string>& assignments, bool numbered,
                            const Catalog& builtins) {
  Scenario scenario = check_scenario_text(text, source, folder, assignments, numbered, builtins);
  add_routes(scenario);
  return scenario;
}

Scenario check_scenario_text(const std::string& text, const Where& source, const fs::path& folder,
                             const std::vector<std::string>& assignments, bool numbered,
                             const Catalog& builtins) {
  refuse_newer_format(text, source);
  const Value file = parse_yaml(text, source, numbered);
  if (!file.given()) {
    refuse(source.at_line(1),
           "the scenario is empty; it needs at least a topology, like topology: {{kind: star, "
           "hosts: 8}}");
  }

  Catalog catalog = builtins;
  const Value plugins = listed_plugins(file, assignments, scenario_schema(catalog));
  for (const Value& path : plugins.items()) load_plugin(anchored(path, folder), catalog);
  const Param schema = scenario_schema(catalog);
  std::vector<std::string> warnings;
  Value settings = resolve_scenario(apply_assignments(file, assignments, schema, warnings), schema);
  anchor_paths(settings, schema, folder);
  Scenario scenario = make_scenario(std::move(settings), catalog, DiskJobFiles(warnings));
  scenario.warnings.insert(scenario.warnings.begin(), warnings.begin(), warnings.end());
  return scenario;
}

}  // namespace weft
