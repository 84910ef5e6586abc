// Reads Slurm's topology.conf, or `scontrol show topology`: which servers hang off which switch.
#include <algorithm>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "import/cabling/readers.hpp"
#include "settings/ranges.hpp"

namespace weft {
namespace {

struct SlurmSwitch {
  std::string name;
  std::vector<std::string> servers;
  std::vector<std::string> children;
  Where where;
};

std::map<std::string, std::string> slurm_fields(const std::string& line) {
  std::map<std::string, std::string> fields;
  std::string tight;
  for (const std::string& word : words_of(line)) {
    const bool goes_on = word[0] == '=' || tight.ends_with('=') || tight.ends_with(',');
    tight += (goes_on ? "" : " ") + word;
  }
  std::erase(tight, '"');
  for (const std::string& word : words_of(tight)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos && !fields.empty()) {
      throw BadText(in_quotes(word) + " is no KEY=VALUE; put commas between the names of a list");
    }
    if (equals == std::string::npos) break;
    fields[lower_case(word.substr(0, equals))] = word.substr(equals + 1);
  }
  return fields;
}

std::vector<SlurmSwitch> slurm_switches(const SourceFile& file) {
  std::vector<SlurmSwitch> switches;
  std::string line;
  file.for_each_line([&](std::string_view written, int number) {
    line += trimmed(written.substr(0, written.find('#')));
    if (line.ends_with('\\')) {
      line.back() = ' ';
      return;
    }
    std::map<std::string, std::string> fields = slurm_fields(std::exchange(line, ""));
    if (fields.contains("blockname")) {
      throw BadText(
          "Slurm's blocks are NVLink domains, and say nothing of cables; import a file of "
          "SwitchName lines, or the cabling");
    }
    if (!fields.contains("switchname")) {
      if (!fields.contains("nodes") && !fields.contains("switches")) return;
      throw BadText("this line has no SwitchName; is it wrapped?");
    }
    SlurmSwitch one{fields["switchname"], expand_host_list(fields["nodes"]),
                    expand_host_list(fields["switches"]), file.where().at_line(number)};
    // scontrol lists all the servers below a switch, however far.
    std::erase(one.children, "(null)");
    if (!one.children.empty()) one.servers.clear();
    if (one.name.empty() || (one.servers.empty() && one.children.empty())) {
      throw BadText("a switch needs a name, and Nodes or Switches; add them");
    }
    switches.push_back(std::move(one));
  });
  return switches;
}

/// Slurm does not count cables. Each switch gets as many upwards as it has downwards.
class SlurmTree {
 public:
  SlurmTree(const std::vector<SlurmSwitch>& switches, CablePlan& plan) : plan_(plan) {
    for (const SlurmSwitch& one : switches) {
      if (!switches_.emplace(one.name, &one).second) {
        refuse(one.where, "{} has a line already; keep one", in_quotes(one.name));
      }
      for (const std::string& child : one.children) ++parents_[child];
    }
    for (const SlurmSwitch& one : switches) downlinks(one, 0);
  }

 private:
  std::int64_t downlinks(const SlurmSwitch& one, int depth) {
    constexpr int kDeepest = 16;
    if (downlinks_.contains(one.name)) return downlinks_[one.name];
    if (depth > kDeepest) {
      refuse(one.where, "{} lies below itself; make it a tree", in_quotes(one.name));
    }
    const std::size_t own = plan_.node(one.name, CablePlan::Role::forwarder);
    std::int64_t links = 0;
    const auto cable = [&](const std::string& name, CablePlan::Role role, std::int64_t count) {
      if (std::ssize(plan_.wires) + count > 4 * limits::kHosts) {
        refuse(one.where, "this is larger than any fabric that weft runs; import a part of it");
      }
      plan_.wires.insert(plan_.wires.end(), static_cast<std::size_t>(count),
                         {{plan_.node(name, role), ""}, {own, ""}, one.where});
      links += count;
    };
    for (const std::string& server : one.servers) cable(server, CablePlan::Role::host, 1);
    for (const std::string& child : one.children) {
      if (!switches_.contains(child)) {
        refuse(one.where, "the switch {} has no line of its own; add it", in_quotes(child));
      }
      cable(child, CablePlan::Role::forwarder,
            divide_up(downlinks(*switches_[child], depth + 1), parents_[child]));
    }
    return downlinks_[one.name] = links;
  }

  CablePlan& plan_;
  std::map<std::string, const SlurmSwitch*> switches_;
  std::map<std::string, std::int64_t> parents_;
  std::map<std::string, std::int64_t> downlinks_;
};

}  // namespace

bool is_slurm_topology(const SourceFile& file) {
  return file.any_line([](std::string_view line) {
    const std::string key = lower_case(trimmed(line.substr(0, line.find('='))));
    return line.find('=') != std::string_view::npos && (key == "switchname" || key == "blockname");
  });
}

void read_slurm_topology(const SourceFile& file, CablePlan& plan, Draft& draft) {
  const SlurmTree tree(slurm_switches(file), plan);
  plan.is_sketch = true;
  draft.warn(
      "{} shows neither cables nor NICs, so each server is one host, and each switch is assumed to "
      "have as many cables up as down; import the cabling if the fabric is oversubscribed",
      file.name());
}

}  // namespace weft
