// Works out a switch's ports, buffers and QoS from its SONiC tables.
#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/roles.hpp"
#include "import/switch_config/switch_profile.hpp"
#include "io/document.hpp"

namespace weft {
namespace {

class SonicProfile {
 public:
  SonicProfile(const ConfigTables& config, SwitchProfile& profile, Draft& draft)
      : config_(config), profile_(profile), draft_(draft) {}

  void read() {
    read_ports();
    read_pfc();
    read_queues();
    read_pool();
    for (std::size_t priority = 0; priority < kPriorities; ++priority) read_buffer(priority);
    read_watchdog();
    check_dscp();
  }

 private:
  bool has(const char* table) const { return !config_.table(table).empty(); }

  /// The field's values on every port that has a row for this queue.
  std::vector<std::string> on_queue(const char* table, std::size_t queue, const char* field) const {
    std::vector<std::string> values;
    for (const auto& [key, fields] : config_.table(table)) {
      if (key.ends_with(fmt::format("|{}", queue))) {
        values.push_back(config_.get(table, key, field).text());
      }
    }
    return values;
  }

  Value usual_on_ports(const char* table, const char* field) {
    std::vector<std::string> values;
    for (const auto& [port, fields] : config_.table(table)) {
      values.push_back(config_.get(table, port, field).text());
    }
    const std::string usual = usual_setting(values, field, profile_, draft_);
    for (const auto& [port, fields] : config_.table(table)) {
      if (config_.get(table, port, field).text() == usual) return config_.get(table, port, field);
    }
    return {};
  }

  /// Whether `table` has the entry that some port refers to. Parts often come without it.
  bool defines(const char* table, const std::string& name) {
    if (name.empty() || name == "NULL") return false;
    if (config_.table(table).contains(name)) return true;
    draft_.warn("{}: {} {} is used but not defined; import the file that has it too",
                profile_.label, table, name);
    return false;
  }

  void read_port(const std::string& name, SwitchProfile::Port& port) const {
    if (const Value& speed = config_.get("PORT", name, "speed"); speed.given()) {
      port.rate = 1_Mbps * integer_in(speed, "speed", 1, 100'000'000);
    }
    if (const Value& mtu = config_.get("PORT", name, "mtu"); mtu.given()) {
      port.mtu = Bytes(integer_in(mtu, "mtu", 68, 65'535));
    }
    port.is_down =
        has("PORT") && !same_name(config_.get("PORT", name, "admin_status").text(), "up");
    for (const auto& [list, lengths] : config_.table("CABLE_LENGTH")) {
      if (!lengths.contains(name)) continue;
      // 0m marks a port that needs no headroom, and is no length.
      const Time delay = read_as(lengths.at(name), "CABLE_LENGTH", cable_delay);
      if (delay > Time{}) port.delay = delay;
    }
    const Value& peer = config_.get("DEVICE_NEIGHBOR", name, "name");
    port.peer = peer.text();
    port.peer_port = config_.get("DEVICE_NEIGHBOR", name, "port").text();
    port.where = peer.where();
    const std::string type =
        lower_case(config_.get("DEVICE_NEIGHBOR_METADATA", port.peer, "type").text());
    const bool forwards = type.empty() ? is_switch_port(port.peer_port) : type.ends_with("router");
    if (forwards) port.peer_role = CablePlan::Role::forwarder;
    if (type.starts_with("mgmt")) port.peer_role = CablePlan::Role::management;
  }

  /// A part without PORT still names its ports in other tables.
  void read_ports() {
    std::set<std::string> names;
    for (const char* table : {"PORT", "DEVICE_NEIGHBOR", "PORT_QOS_MAP", "BUFFER_PG"}) {
      if (has("PORT") && table != std::string("PORT")) break;
      for (const auto& [key, fields] : config_.table(table)) {
        names.insert(key.substr(0, key.find('|')));
      }
    }
    for (const std::string& name : names) read_port(name, profile_.ports[lower_case(name)]);
  }

  /// Dynamic buffers give a lossless group the profile NULL.
  bool has_lossless_group(std::size_t priority) const {
    return std::ranges::any_of(
        on_queue("BUFFER_PG", priority, "profile"), [this](const std::string& name) {
          return name == "NULL" || config_.get("BUFFER_PROFILE", name, "xoff").given();
        });
  }

  void read_pfc() {
    std::vector<std::size_t> lossless;
    if (has("PORT_QOS_MAP")) {
      lossless =
          numbers_in(usual_on_ports("PORT_QOS_MAP", "pfc_enable"), "pfc_enable", kPriorities - 1);
    } else {
      for (std::size_t priority = 0; priority < kPriorities; ++priority) {
        if (has_lossless_group(priority)) lossless.push_back(priority);
      }
      draft_.note("{}: there is no PORT_QOS_MAP, so PFC is assumed on {}.", profile_.label,
                  lossless.empty() ? "every priority" : "those with lossless buffers");
      if (lossless.empty()) return;
    }
    for (std::size_t priority = 0; priority < kPriorities; ++priority) {
      profile_.classes.at(priority).lossless = std::ranges::count(lossless, priority) > 0;
    }
    if (!profile_.roce().lossless && !lossless.empty()) profile_.roce_priority = lossless[0];
  }

  /// RoCE is green, whatever the other colours have.
  std::optional<SwitchProfile::Marking> marking_of(const std::string& name) {
    const auto field = [&](const char* key) -> const Value& {
      return config_.get("WRED_PROFILE", name, key);
    };
    const std::string ecn = lower_case(field("ecn").text());
    if (ecn != "ecn_all" && !ecn.starts_with("ecn_green")) {
      draft_.warn(
          "{}: WRED profile {} drops green packets instead of marking them, which weft does not "
          "model",
          profile_.label, name);
      return std::nullopt;
    }
    if (!field("green_drop_probability").given() && probability_noted_.insert(name).second) {
      draft_.note("{}: {} has no green_drop_probability, so 100% is assumed.", profile_.label,
                  name);
    }
    return read_marking(field("green_min_threshold"), field("green_max_threshold"),
                        field("green_drop_probability"), {});
  }

  void read_unbound_ecn() {
    std::string chosen;
    for (const auto& [name, fields] : config_.table("WRED_PROFILE")) {
      if (chosen.empty() || lower_case(name).ends_with("lossless")) chosen = name;
    }
    if (chosen.empty()) {
      return draft_.note("{}: there is no QUEUE or WRED_PROFILE, so ECN keeps weft's default.",
                         profile_.label);
    }
    draft_.note("{}: no QUEUE binds a WRED profile, so {} is assumed for all.", profile_.label,
                chosen);
    for (SwitchProfile::Class& lane : profile_.classes) lane.ecn = marking_of(chosen);
  }

  std::size_t queue_of(std::size_t priority) const {
    for (const auto& [port, fields] : config_.table("PORT_QOS_MAP")) {
      const Value& queue = config_.get("TC_TO_QUEUE_MAP",
                                       config_.get("PORT_QOS_MAP", port, "tc_to_queue_map").text(),
                                       std::to_string(priority));
      if (queue.given()) return static_cast<std::size_t>(integer_in(queue, "a queue", 0, 255));
    }
    return priority;
  }

  void read_queues() {
    if (!has("QUEUE")) return read_unbound_ecn();
    for (std::size_t priority = 0; priority < kPriorities; ++priority) {
      SwitchProfile::Class& lane = profile_.classes.at(priority);
      const std::size_t queue = queue_of(priority);
      const auto usual = [&](const char* field) {
        return usual_setting(on_queue("QUEUE", queue, field),
                             fmt::format("the {} of queue {}", field, queue), profile_, draft_);
      };
      const std::string wred = usual("wred_profile");
      if (wred.empty()) lane.ecn = {};
      if (defines("WRED_PROFILE", wred)) lane.ecn = marking_of(wred);
      const std::string scheduler = usual("scheduler");
      if (!defines("SCHEDULER", scheduler)) continue;
      lane.strict = same_name(config_.get("SCHEDULER", scheduler, "type").text(), "strict");
      const Value& weight = config_.get("SCHEDULER", scheduler, "weight");
      if (weight.given() && !lane.strict) {
        lane.weight = std::max<std::int64_t>(integer_in(weight, "weight", 0, 1000), 1);
      }
    }
  }

  void read_pool() {
    for (const auto& [name, fields] : config_.table("BUFFER_POOL")) {
      const char* side = profile_.roce().lossless ? "ingress" : "egress";
      if (config_.get("BUFFER_POOL", name, "type").text() != side || !fields.contains("size")) {
        continue;
      }
      const Bytes size = bytes_of(fields.at("size"), "a pool's size");
      const bool is_roces =
          name.find(profile_.roce().lossless ? "lossless" : "lossy") != std::string::npos;
      if (size > 0_B && (!profile_.pool || is_roces)) profile_.pool = size;
    }
    if (!profile_.pool) {
      draft_.note("{}: no size is given for RoCE's buffer pool, so it keeps weft's default.",
                  profile_.label);
    } else {
      draft_.note(
          "{}: weft has one pool, which gets the size of RoCE's. Headroom comes on top, and is not "
          "shared.",
          profile_.label);
    }
  }

  static std::optional<double> alpha_of(const Value& exponent) {
    if (!exponent.given()) return std::nullopt;
    return std::ldexp(1, static_cast<int>(integer_in(exponent, "dynamic_th", -13, 13)));
  }

  /// A lossless priority is limited where it enters, and a lossy one where it leaves.
  void read_buffer(std::size_t priority) {
    SwitchProfile::Class& lane = profile_.classes.at(priority);
    const std::vector<std::string> bound =
        lane.lossless ? on_queue("BUFFER_PG", priority, "profile")
                      : on_queue("BUFFER_QUEUE", queue_of(priority), "profile");
    const std::string usual = bound.empty() ? "" : commonest(bound);
    if (defines("BUFFER_PROFILE", usual)) {
      lane.alpha = alpha_of(config_.get("BUFFER_PROFILE", usual, "dynamic_th"));
    }
    if (!lane.lossless) return;
    for (const auto& [name, fields] : config_.table("DEFAULT_LOSSLESS_BUFFER_PARAMETER")) {
      if (!lane.alpha) {
        lane.alpha =
            alpha_of(config_.get("DEFAULT_LOSSLESS_BUFFER_PARAMETER", name, "default_dynamic_th"));
      }
    }
    if (!has("PORT_QOS_MAP") && !has_lossless_group(priority)) return;
    read_headroom(priority, lane);
    if (priority != profile_.roce_priority) return;
    if (const Value& fixed = config_.get("BUFFER_PROFILE", usual, "static_th"); fixed.given()) {
      profile_.xoff = bytes_of(fixed, "static_th");
    }
    if (!lane.headroom) {
      draft_.note(
          "{}: no lossless profile gives headroom, so it follows from each port's speed and cable.",
          profile_.label);
    }
  }

  /// weft has one headroom for a priority, so it gets the largest, and each port is checked here.
  void read_headroom(std::size_t priority, SwitchProfile::Class& lane) {
    std::vector<std::string> too_small;
    for (const auto& [key, fields] : config_.table("BUFFER_PG")) {
      const std::string name = config_.get("BUFFER_PG", key, "profile").text();
      if (!key.ends_with(fmt::format("|{}", priority)) ||
          !config_.table("BUFFER_PROFILE").contains(name) ||
          config_.get("BUFFER_PROFILE", name, "headroom_type").text() == "dynamic") {
        continue;
      }
      const Value& xoff = config_.get("BUFFER_PROFILE", name, "xoff");
      const Bytes headroom = xoff.given() ? bytes_of(xoff, "xoff") : 0_B;
      lane.headroom = std::max(headroom, lane.headroom.value_or(0_B));
      const std::string port_name = key.substr(0, key.find('|'));
      const auto port = profile_.ports.find(lower_case(port_name));
      if (port == profile_.ports.end() || port->second.is_down) continue;
      const Bytes in_flight =
          bytes_in(port->second.delay.value_or(Time{}) * 2, port->second.rate.value_or(Rate{}));
      if (headroom <= in_flight) too_small.push_back(port_name);
    }
    if (too_small.empty() || lane.headroom == 0_B) return;
    draft_.warn(
        "{}: the headroom of priority {} does not hold a round trip of the cable on {}, so the "
        "real switch can drop there",
        profile_.label, priority, some_of(too_small));
  }

  void read_watchdog() {
    const auto milliseconds = [this](const char* field) -> std::optional<Time> {
      const Value time = usual_on_ports("PFC_WD", field);
      return time.given() ? std::optional(1_ms * integer_in(time, field, 1, 3'600'000))
                          : std::nullopt;
    };
    profile_.watchdog = milliseconds("detection_time");
    profile_.watchdog_restore = milliseconds("restoration_time");
    const std::string action = usual_on_ports("PFC_WD", "action").text();
    if (action.empty() || action == "drop") return;
    profile_.watchdog = {};
    draft_.note("{}: the PFC watchdog's action is {}. weft's only drops, so it is left off.",
                profile_.label, action);
  }

  void check_dscp() {
    if (!profile_.has_pfc() || !has("PORT_QOS_MAP")) return;
    const std::string map = usual_on_ports("PORT_QOS_MAP", "dscp_to_tc_map").text();
    const Value& of_roce = config_.get("DSCP_TO_TC_MAP", map, "26");
    if (!of_roce.given()) return;
    const auto priority = static_cast<std::size_t>(integer_in(of_roce, "a traffic class", 0, 255));
    if (priority < kPriorities && profile_.classes.at(priority).lossless) return;
    std::vector<std::string> right;
    for (const auto& [dscp, lane] : config_.table("DSCP_TO_TC_MAP").at(map)) {
      if (lane.text() == std::to_string(profile_.roce_priority)) right.push_back(dscp);
    }
    draft_.warn(
        "{}: DSCP 26, which NICs commonly use for RoCE, lands in lossy class {}; the scenario "
        "assumes that they send {}",
        profile_.label, priority, right.empty() ? "in the lossless one" : "DSCP " + right[0]);
  }

  const ConfigTables& config_;
  SwitchProfile& profile_;
  Draft& draft_;
  std::set<std::string> probability_noted_;
};

}  // namespace

void interpret_sonic(const ConfigTables& config, SwitchProfile& profile, Draft& draft) {
  SonicProfile(config, profile, draft).read();
}

}  // namespace weft
