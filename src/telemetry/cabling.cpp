#include "telemetry/cabling.hpp"

#include "core/spelling.hpp"

namespace weft {

std::string machine_key(const std::string& name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string::npos;
  return lower_case(is_address ? name : name.substr(0, name.find('.')));
}

}  // namespace weft
