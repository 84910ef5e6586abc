// What is cabled to what, as a scenario or a cabling dump tells it.
#pragma once

#include <string>
#include <vector>

#include "core/units.hpp"

namespace weft {

struct Cabling {
  struct Node {
    std::string name;  ///< a host may be `server/adapter`
    bool is_switch = false;
    std::vector<std::string> aliases = {};  ///< its LIDs and GUIDs, as "lid12" and "0x2c9030001"

    std::string server() const { return is_switch ? name : name.substr(0, name.find('/')); }
  };
  struct End {
    std::size_t node = 0;
    std::string port = {};  ///< empty where the file names none
  };
  struct Link {
    End a;
    End b;
    Rate rate = {};  ///< 0 if it is not known
    Time delay = {};
  };

  std::vector<Node> nodes;
  std::vector<Link> links;
  /// Whether each node's links are listed as its ports would be numbered.
  bool is_in_port_order = false;
};

/// In lower case, and without a domain.
std::string machine_key(const std::string& name);

}  // namespace weft
