// An InfiniBand fabric as its discovery tools list it.
#pragma once

#include "import/cabling/cable_plan.hpp"

namespace weft {

struct IbNode {
  std::string description;
  bool is_switch = false;
  bool has_record = false;
};

struct IbCable {
  std::string near;
  std::string near_port;
  std::string far;
  std::string far_port;
  Where where;
  std::optional<Rate> rate;
};

struct IbDump {
  std::map<std::string, IbNode> nodes;                   ///< by id, such as "S-0002c90200400000"
  std::map<std::string, std::set<std::string>> aliases;  ///< by id: its LIDs and GUIDs
  std::vector<IbCable> cables;
};

/// Names the nodes after their descriptions, and leaves out those that are no hosts or switches.
void add_ib_dump(const IbDump& dump, CablePlan& plan, Draft& draft);

}  // namespace weft
