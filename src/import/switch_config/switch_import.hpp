// The steps from switches' files to the scenario, in the order in which they are called.
#pragma once

#include <vector>

#include "import/switch_config/switch_profile.hpp"

namespace weft {

/// One for each named switch. Files that name none lie under them all, and also stand for the
/// switches that have no file.
std::vector<SwitchProfile> make_profiles(std::vector<ConfigTables> files, const CablePlan& plan,
                                         Draft& draft);

/// For want of a cabling file: the switches' neighbours, or else a host on each port.
void cable_from_ports(const std::vector<SwitchProfile>& profiles, CablePlan& plan, Draft& draft);

/// Gives the cables their ports' speeds and lengths, leaves out those that are shut down, and fits
/// the NICs' MTU.
void apply_ports(const std::vector<SwitchProfile>& profiles, CablePlan& plan, Draft& draft);

/// The draft's `switch`: the commonest configuration, and overrides where others differ.
void import_switches(const std::vector<SwitchProfile>& profiles,
                     const std::vector<std::string>& switches, Draft& draft);

}  // namespace weft
