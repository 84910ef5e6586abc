// Finds out which nodes are switches, which lab files say in many ways or not at all.
#pragma once

#include <string>
#include <vector>

#include "import/cabling/cable_plan.hpp"

namespace weft {

/// A node, as a file describes it.
struct NodeHints {
  std::string name;
  std::string function = {};  ///< a stated role, such as "leaf" or "oob-server"
  std::string system = {};    ///< what it runs: a kind, an image or an operating system
};

struct NamedCable {
  std::string a;
  std::string a_port;
  std::string b;
  std::string b_port;
  Where where;
  std::optional<Rate> rate = {};
  std::optional<Time> delay = {};
};

/// Adds the cables, and their nodes with the roles that the hints and the ports' names point to.
void add_lab(const std::vector<NodeHints>& nodes, const std::vector<NamedCable>& cables,
             const Where& file, CablePlan& plan, Draft& draft);

bool says_management(std::string_view text);
bool is_switch_port(std::string_view port);
bool is_management_port(std::string_view switch_port);
bool is_named_leaf(std::string_view name);
bool is_named_spine(std::string_view name);

}  // namespace weft
