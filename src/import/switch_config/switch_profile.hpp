// What weft models of a switch's configuration, whichever system it was written for.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "core/ids.hpp"
#include "import/cabling/cable_plan.hpp"
#include "import/switch_config/config_tables.hpp"

namespace weft {

/// weft's jobs run at this priority unless they say otherwise.
inline constexpr std::size_t kRocePriority = 3;

/// A switch's configuration in weft's terms, whatever its dialect. The defaults are weft's.
struct SwitchProfile {
  struct Marking {
    Bytes min = 150_KB;
    Bytes max = 1500_KB;
    double probability = 1;

    bool operator==(const Marking&) const = default;
  };
  struct Class {
    bool lossless = true;
    std::optional<Marking> ecn = Marking{};
    bool strict = false;
    std::int64_t weight = 1;
    std::optional<double> alpha = {};
    std::optional<Bytes> headroom = {};

    bool operator==(const Class&) const = default;
  };
  struct Port {
    std::optional<Rate> rate = {};
    std::optional<Time> delay = {};
    std::optional<Bytes> mtu = {};
    bool is_down = false;
    std::string peer = {};
    std::string peer_port = {};
    CablePlan::Role peer_role = CablePlan::Role::host;
    Where where = {};
  };

  std::string name;   ///< empty where it stands for every switch
  std::string label;  ///< for comments: its name, or else its file's
  std::array<Class, kPriorities> classes = {};
  std::size_t roce_priority = kRocePriority;
  std::optional<Bytes> pool = {};
  std::optional<Bytes> xoff = {};
  std::optional<Bytes> xon = {};
  std::optional<Time> watchdog = {};
  std::optional<Time> watchdog_restore = {};
  std::optional<Bytes> trim_to = {};  ///< if it trims packets
  bool adaptive = false;
  std::map<std::string, Port> ports = {};  ///< by their names in lower case

  const Class& roce() const { return classes.at(roce_priority); }
  bool has_pfc() const;
};

/// `profile` comes with its name and label.
void interpret_nvue(const ConfigTables& config, SwitchProfile& profile, Draft& draft);
void interpret_sonic(const ConfigTables& config, SwitchProfile& profile, Draft& draft);

/// Thresholds in bytes and a probability in percent. What is not given stays as in `marking`.
SwitchProfile::Marking read_marking(const Value& min, const Value& max, const Value& percent,
                                    SwitchProfile::Marking marking);
Bytes bytes_of(const Value& value, std::string_view what);

/// weft has one setting for a switch, so of the ports' `values` this gives the commonest, with a
/// note if they differ. Empty if there are none.
std::string usual_setting(const std::vector<std::string>& values, const std::string& what,
                          const SwitchProfile& profile, Draft& draft);

/// Warns of what in this one switch would hurt.
void review(const SwitchProfile& profile, Draft& draft);

}  // namespace weft
