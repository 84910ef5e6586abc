// The cabling of a cluster, in a form that all its file formats share.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "import/draft.hpp"
#include "topology/graph.hpp"

namespace weft {

/// Named nodes and the cables between their ports, whichever files they came from.
class CablePlan {
 public:
  enum class Role { host, forwarder, management };

  struct Node {
    std::string name;
    Role role = Role::host;
    std::vector<std::string> aliases = {};  ///< its LIDs and GUIDs
  };
  struct End {
    std::size_t node = 0;
    std::string port;  ///< empty where the file names none
  };
  struct Wire {
    End a;
    End b;
    Where where = {};
    std::optional<Rate> rate = {};
    std::optional<Time> delay = {};
    double loss = 0;
  };

  struct ForwardingTable {
    std::string guid;
    Where where;
    /// Each destination's GUID or LID, and the port that leads there.
    std::vector<std::pair<std::string, std::string>> ports = {};
  };

  std::vector<Node> nodes;
  std::vector<Wire> wires;
  std::vector<ForwardingTable> tables;
  bool infiniband = false;
  bool is_sketch = false;  ///< its cables are assumed, as Slurm lists none
  /// Where a file states them. Otherwise hosts called `server/adapter` show them.
  std::uint32_t gpus_per_server = 0;
  std::optional<Rate> nvlink_rate;

  /// The node of this name, which is added if it is new. Names that differ only in letter case, or
  /// in what a scenario cannot hold, are one node.
  std::size_t node(std::string_view name, Role role);
  std::optional<std::size_t> find(std::string_view name) const;

  /// A cable that is listed again, from either end or by another file, counts once.
  void connect(Wire wire, Draft& draft);

  /// Such as "leaf01:swp3".
  std::string describe(const End& end) const;

 private:
  std::map<std::string, std::size_t> by_name_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> wire_at_;
};

/// The name as a scenario can hold it, in lists of hosts and switches too.
std::string usable_name(std::string_view name);

/// Orders "node2" before "node10".
bool natural_less(std::string_view a, std::string_view b);

Time cable_delay(const std::string& length);

/// Leaves out the cables that manage the fabric, or lead from a node to itself.
void drop_idle_wires(CablePlan& plan, Draft& draft);
/// Makes a host of each NIC of an Ethernet server that has four or more of one speed.
void split_servers(CablePlan& plan, Draft& draft);
/// Sets the routing to the plan's tables. Its wires are in the order of the wiring's links.
void import_forwarding_tables(const CablePlan& plan, const Wiring& wiring, Draft& draft);

/// Leaves out what carries no data, fills in what is open, and writes the draft's `topology`.
void import_cable_plan(CablePlan plan, Draft& draft);

}  // namespace weft
