#include "import/import_inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/readers.hpp"
#include "import/htsim_topology.hpp"
#include "import/ns3.hpp"
#include "io/capture.hpp"
#include "io/document.hpp"
#include "settings/yaml.hpp"
#include "telemetry/nccl_tests/nccl_log.hpp"
#include "workload/traces/size_cdf.hpp"
#include "workload/traces/traffic_file.hpp"

namespace weft {
namespace {

/// Nothing unless the file is JSON, or YAML with a section that some format has at its top.
std::optional<Value> parse_if_document(const SourceFile& file) {
  const std::string_view text = trimmed(file.text);
  const bool opens_list = text.starts_with('[') && trimmed(text.substr(1)).starts_with('{');
  if (text.starts_with('{') || opens_list) return parse_json_document(file);
  if (const std::size_t brace = file.text.find("\n{\n");
      brace < file.text.find('{') && !is_dot(file)) {
    // A title or a prompt stands above it.
    return parse_json_document({file.path, file.text_from(brace)});
  }
  for (Words words(file); !words.at_end(); words.skip_line()) {
    std::string_view first = words.take("");
    if (first == "-" && !words.at_end()) first = words.take("");
    const bool opens_section = !words.line_goes_on() || words.peek().starts_with('{');
    if (opens_section &&
        (first == "set:" || first == "header:" || first == "topology:" || first == "qos:")) {
      return parse_foreign_yaml(file.text, file.where());
    }
  }
  return std::nullopt;
}

/// The same for a rank's file and its gzipped copy.
std::filesystem::path rank_key(const std::filesystem::path& path) {
  std::error_code unreadable;
  std::filesystem::path key = absolute(path, unreadable).lexically_normal();
  return same_name(key.extension().string(), ".gz") ? key.replace_extension() : key;
}

/// One file, on its way into `inputs`. A trace may be binary, or a folder, and has no text here.
struct Input {
  ImportInputs& inputs;
  Draft& draft;
  std::optional<TraceSummary> trace;
  SourceFile file;
  std::optional<Value> document = {};  ///< once a format has asked for it

  Where where() const { return file.where(0); }
  bool is_document() {
    if (!document) document = parse_if_document(file);
    return document.has_value();
  }
  void keep_only(std::optional<SourceFile>& slot, const char* what) {
    if (slot) {
      refuse(where(), "this is a second {}, after {}; import one at a time", what,
             printable(slot->path.string()));
    }
    slot = file;
  }
};

template <auto Recognise>
bool by_text(Input& in) {
  return Recognise(in.file);
}

template <auto Recognise>
bool by_keys(Input& in) {
  return in.is_document() && Recognise(*in.document);
}

template <auto Read>
void read_cabling(Input& in) {
  Read(in.file, in.inputs.cabling, in.draft);
}

template <auto Read>
void read_lab(Input& in) {
  Read(in.file, *in.document, in.inputs.cabling, in.draft);
}

void keep_flows(Input& in) { in.inputs.flow_lists.push_back(std::move(in.file)); }

void keep_topology(Input& in) { in.keep_only(in.inputs.topology, "topology"); }

void refuse_document(Input& in) {
  refuse(
      in.where(), "{}",
      (*in.document)["topology"].given()
          ? "this has no topology.nodes, as containerlab's files do; if it is a scenario, give it "
            "to weft run"
          : "this has none of what weft reads in JSON or YAML: NVUE's set, Air's nodes and links, "
            "or SONiC's port, QoS and buffer tables; is it the right file, and whole?");
}

struct Format {
  std::string_view name;  ///< empty for one that is only refused
  bool (*recognises)(Input&);
  void (*read)(Input&);
};

/// A file is of the first format that recognises it, so the looser tests come last.
constexpr auto kFormats = std::to_array<Format>({
    {"Chakra, GOAL and SimAI traces", [](Input& in) { return in.trace.has_value(); },
     [](Input& in) { in.inputs.traces.emplace_back(in.file.path, *in.trace); }},
    {"Megatron-LM's launch commands", by_text<is_megatron_launch>,
     [](Input& in) {
       in.inputs.launches.emplace_back(in.file.path, read_megatron_launch(in.file, in.draft));
     }},
    {"ibnetdiscover", by_text<is_ibnetdiscover>, read_cabling<read_ibnetdiscover>},
    {"iblinkinfo", by_text<is_iblinkinfo>, read_cabling<read_iblinkinfo>},
    {"dump_fts", by_text<is_dump_fts>, read_cabling<read_dump_fts>},
    {"Slurm's topology.conf", by_text<is_slurm_topology>, read_cabling<read_slurm_topology>},
    {"containerlab", by_keys<is_containerlab>, read_lab<read_containerlab>},
    {"NVIDIA Air", by_keys<is_air_topology>, read_lab<read_air_topology>},
    {"SONiC", by_keys<is_sonic>,
     [](Input& in) { in.inputs.switches.push_back(read_sonic(in.file, *in.document)); }},
    {"NVUE's YAML and JSON", by_keys<is_nvue_tree>,
     [](Input& in) {
       in.inputs.switches.push_back(read_nvue_tree(in.file, *in.document, in.draft));
     }},
    {"", [](Input& in) { return in.is_document(); }, refuse_document},
    {"NVUE commands", by_text<is_nv_set>,
     [](Input& in) { in.inputs.switches.push_back(read_nv_set(in.file, in.draft)); }},
    {"DOT", by_text<is_dot>, read_cabling<read_dot>},
    {"SimAI topologies",
     [](Input& in) { return is_simai_topology(in.file) && !is_htsim_traffic(in.file); },
     read_cabling<read_simai_topology>},
    {"", by_text<is_nccl_log>,
     [](Input& in) { refuse(in.where(), "this is an nccl-tests log; give it to weft replay"); }},
    {"htsim traffic", by_text<is_htsim_traffic>, keep_flows},
    {"ns-3 configurations", by_text<is_ns3_config>,
     [](Input& in) { in.keep_only(in.inputs.ns3_config, "configuration"); }},
    {"flow-size CDFs", [](Input& in) { return size_cdf_unit(in.file).has_value(); },
     [](Input& in) { in.inputs.size_cdfs.push_back(std::move(in.file)); }},
    {"htsim topologies", by_text<is_htsim_topology>, keep_topology},
    {"ns-3 topologies", by_text<is_ns3_topology>, keep_topology},
    {"ns-3 flows", by_text<is_ns3_flows>, keep_flows},
});

void read_input(Input& in) {
  std::vector<std::string_view> names;
  for (const Format& format : kFormats) {
    if (format.recognises(in)) return format.read(in);
    if (!format.name.empty()) names.push_back(format.name);
  }
  refuse(in.where(), "weft does not know this format; it reads {}, and {}",
         fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

/// Refuses a file that does not go with those before it.
void add_input(Input in) {
  ImportInputs& inputs = in.inputs;
  const Where where = in.where();
  const std::size_t cables = inputs.cabling.wires.size();
  const bool was_infiniband = std::exchange(inputs.cabling.infiniband, false);
  read_input(in);
  if (cables > 0 && inputs.cabling.wires.size() > cables && inputs.cabling.is_sketch) {
    refuse(where,
           "Slurm's topology only sketches what the cabling shows; import the cabling alone");
  }
  if (cables > 0 && inputs.cabling.wires.size() > cables &&
      inputs.cabling.infiniband != was_infiniband) {
    refuse(where, "InfiniBand and Ethernet cabling make two fabrics; import each on its own");
  }
  inputs.cabling.infiniband |= was_infiniband;
  if (inputs.topology && !inputs.cabling.wires.empty()) {
    refuse(where,
           "htsim's or ns-3's topology cannot be joined to other cabling; import one at a time");
  }
  if (!inputs.switches.empty() && (inputs.cabling.infiniband || inputs.ns3_config)) {
    refuse(where, "an Ethernet switch's configuration does not apply to {}; leave one of them out",
           inputs.ns3_config ? "ns-3's, which sets its own" : "InfiniBand cabling");
  }
}

/// A saved terminal may hold the output of several commands, or of one on several switches.
void add_text(const SourceFile& file, ImportInputs& inputs, Draft& draft) {
  // NVUE's commands are what stands after the prompts, unless pdsh printed them. So is a launch.
  const std::vector<ToolOutput> outputs = split_capture(file, Headings::are_text);
  const auto types_settings = [](std::string_view line) {
    const std::optional<Prompt> prompt = prompt_in(line);
    return prompt && is_nv_set({{}, std::string(prompt->command)});
  };
  if (outputs.empty() || file.any_line(types_settings) || is_megatron_launch(file)) {
    return add_input({inputs, draft, {}, file});
  }
  std::vector<Input> known;
  std::vector<std::string> hosts;
  std::vector<std::string> unknown;
  for (const ToolOutput& output : outputs) {
    Input in{inputs, draft, {}, output.in_place()};
    const auto* const format =
        std::ranges::find_if(kFormats, [&in](const Format& one) { return one.recognises(in); });
    if (format == kFormats.end() || (format->name.empty() && outputs.size() > 1)) {
      unknown.push_back(output.file.where(0).text());
    } else {
      known.push_back(std::move(in));
      hosts.push_back(output.host);
    }
  }
  if (known.empty()) return add_input({inputs, draft, {}, file});
  for (std::size_t index = 0; index < known.size(); ++index) {
    const std::size_t switches = inputs.switches.size();
    add_input(std::move(known[index]));
    if (inputs.switches.size() > switches && inputs.switches.back().hostname.empty()) {
      inputs.switches.back().hostname = hosts[index];
    }
  }
  if (unknown.empty()) return;
  draft.warn("left out, as weft does not know its format: the text from {}", some_of(unknown));
}

/// An ns-3 configuration names its topology and flows, unless the user has given others.
void add_ns3_companions(const SourceFile& config, ImportInputs& inputs) {
  if (!inputs.topology) inputs.topology = ns3_companion(config, "TOPOLOGY_FILE");
  if (!inputs.topology || is_htsim_topology(*inputs.topology) || !inputs.cabling.wires.empty()) {
    refuse(config.where(),
           "it needs an ns-3 topology; set TOPOLOGY_FILE, or import that file with it");
  }
  if (inputs.flow_lists.empty()) {
    if (std::optional<SourceFile> flows = ns3_companion(config, "FLOW_FILE")) {
      inputs.flow_lists.push_back(std::move(*flows));
    }
  }
}

}  // namespace

ImportInputs sort_text(const SourceFile& file, Draft& draft) {
  ImportInputs inputs;
  add_text(file, inputs, draft);
  return inputs;
}

ImportInputs sort_inputs(const std::vector<std::filesystem::path>& paths, Draft& draft) {
  ImportInputs inputs;
  // Each file of a Chakra trace stands for all its ranks, so `name.*.et` makes one job.
  std::set<std::filesystem::path> rank_files;
  for (const std::filesystem::path& path : paths) {
    if (rank_files.contains(rank_key(path))) continue;
    const std::optional<TraceSummary> trace = recognise_trace(path);
    if (trace) {
      for (const std::filesystem::path& part : trace->files) rank_files.insert(rank_key(part));
    }
    if (trace) {
      add_input({inputs, draft, trace, SourceFile{path, {}}});
    } else {
      add_text(SourceFile::read(path, {}), inputs, draft);
    }
  }
  if (!inputs.cabling.tables.empty() && !inputs.cabling.infiniband) {
    refuse(inputs.cabling.tables[0].where,
           "forwarding tables do not show the cables; import the output of ibnetdiscover or "
           "iblinkinfo with them");
  }
  if (inputs.ns3_config) add_ns3_companions(*inputs.ns3_config, inputs);
  return inputs;
}

}  // namespace weft
