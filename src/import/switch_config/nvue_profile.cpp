// Works out a switch's ports, buffers and QoS from its NVUE settings.
#include <algorithm>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/switch_config/switch_profile.hpp"
#include "io/document.hpp"

namespace weft {
namespace {

constexpr const char* kDefaultProfile = "default-global";

bool says_on(const Value& value) {
  const std::string word = lower_case(value.text());
  if (word == "enable" || word == "enabled" || word == "up") return true;
  if (word == "disable" || word == "disabled" || word == "down") return false;
  return read_as(value, "a feature's state", parse_boolean);
}

class NvueProfile {
 public:
  NvueProfile(const ConfigTables& config, SwitchProfile& profile, Draft& draft)
      : config_(config), profile_(profile), draft_(draft) {}

  void read() {
    read_ports();
    read_roce();
    read_pfc();
    read_queues();
    read_trimming();
    read_pool();
    read_watchdog();
    read_routing();
  }

 private:
  /// Naming a feature turns it on. Up to 5.14 it then has `enable`, and later `state`.
  bool is_on(const std::string& table, const std::string& key = "") const {
    for (const char* field : {"enable", "state"}) {
      if (config_.get(table, key, field).given()) return says_on(config_.get(table, key, field));
    }
    return config_.table(table).contains(key);
  }

  std::size_t ports_with(const std::string& table) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        config_.table(table), [&](const auto& row) { return is_on(table, row.first); }));
  }

  std::string usual_profile(const std::string& feature) {
    std::vector<std::string> names;
    for (const auto& [name, port] : profile_.ports) {
      const Value& chosen = config_.get("interface * qos " + feature, name, "profile");
      if (!port.is_down) names.push_back(chosen.given() ? chosen.text() : kDefaultProfile);
    }
    return names.empty() ? kDefaultProfile
                         : usual_setting(names, "their " + feature + " profile", profile_, draft_);
  }

  void read_link(const std::string& name, SwitchProfile::Port& port) const {
    const auto field = [&](const char* key) -> const Value& {
      return config_.get("interface * link", name, key);
    };
    if (field("state").given()) port.is_down = !says_on(field("state"));
    if (field("mtu").given()) port.mtu = Bytes(integer_in(field("mtu"), "mtu", 552, 65'535));
    if (field("speed").given() && !same_name(field("speed").text(), "auto")) {
      port.rate = read_as(field("speed"), "speed", parse_rate);
    }
  }

  /// A parent that is broken out is no port itself, and hands its state down.
  void read_ports() {
    std::set<std::string> parents;
    bool has_lane_rates = false;
    for (const auto& [key, fields] : config_.table("interface * link breakout *")) {
      const std::vector<std::string> parts = split(key, '|');
      // "4x", or "4x25G" with the speed of each.
      const std::string mode = lower_case(parts[1]);
      if (mode.size() < 2 || mode[1] != 'x' || mode[0] < '2' || mode[0] > '8') continue;
      parents.insert(parts[0]);
      SwitchProfile::Port part;
      read_link(parts[0], part);
      part.rate = {};
      if (fields.contains("lanes-per-port")) {
        part.rate = 100_Gbps * integer_in(fields.at("lanes-per-port"), "lanes-per-port", 1, 8);
      }
      if (fields.contains("speed")) part.rate = read_as(fields.at("speed"), "breakout", parse_rate);
      for (int index = 0; index < mode[0] - '0'; ++index) {
        const std::string name = fmt::format("{}s{}", parts[0], index);
        profile_.ports[name] = part;
        has_lane_rates =
            has_lane_rates || (part.rate && !fields.contains("speed") &&
                               !config_.get("interface * link", name, "speed").given());
      }
    }
    for (const auto& [name, fields] : config_.table("interface *")) {
      const bool is_port = name.starts_with("swp") && name.find('.') == std::string::npos;
      if (is_port && !parents.contains(name)) read_link(name, profile_.ports[name]);
    }
    if (has_lane_rates) {
      draft_.note(
          "{}: breakout ports without a speed are assumed to have 100G lanes, as on an SN5600.",
          profile_.label);
    }
  }

  void read_roce() {
    profile_.classes.fill({.lossless = false, .ecn = {}});
    if (!is_on("qos roce")) return draft_.note("{}: `qos roce` is not on.", profile_.label);
    const Value& stated = config_.get("qos roce", "", "mode");
    const std::string mode = stated.given() ? lower_case(stated.text()) : "lossless";
    const std::vector<std::string> modes = {"lossless", "lossy", "lossless-single-ipool",
                                            "lossy-multi-tc"};
    if (std::ranges::count(modes, mode) == 0) {
      refuse(stated.where(), "{} is no RoCE mode that weft knows; {}", in_quotes(mode),
             suggest(mode, modes));
    }
    has_roce_ = true;
    is_multi_tc_ = mode == "lossy-multi-tc";
    if (is_multi_tc_) {
      return draft_.note(
          "{}: RoCE mode lossy-multi-tc implies ECN from 163KB to 234KB at 5% for classes 1 to 3, "
          "a share for each class, and trimming.",
          profile_.label);
    }
    profile_.classes[kRocePriority].lossless = mode.starts_with("lossless");
    draft_.note(
        "{}: RoCE mode {} implies {}ECN from 150KB to 1.5MB and equal shares for classes 0 and 3, "
        "and strict class 6.",
        profile_.label, mode, mode.starts_with("lossless") ? "PFC on priority 3, " : "");
    const Value& moved = config_.get("qos mapping * dscp #", std::string(kDefaultProfile) + "|26",
                                     "switch-priority");
    if (moved.given()) {
      profile_.roce_priority = static_cast<std::size_t>(integer_in(moved, "switch-priority", 0, 7));
    }
  }

  void read_pfc() {
    const std::string name = usual_profile("pfc");
    const auto field = [&](const char* key) -> const Value& {
      return config_.get("qos pfc *", name, key);
    };
    if (field("switch-priority").given()) {
      const std::vector<std::size_t> listed =
          numbers_in(field("switch-priority"), "switch-priority", 7);
      for (std::size_t priority = 0; priority < kPriorities; ++priority) {
        profile_.classes.at(priority).lossless = std::ranges::count(listed, priority) > 0;
      }
      if (!has_roce_ && !profile_.roce().lossless && !listed.empty()) {
        profile_.roce_priority = listed[0];
      }
    }
    for (const char* direction : {"tx", "rx"}) {
      if (!field(direction).given() || says_on(field(direction))) continue;
      draft_.warn("{}: PFC is off in the {} direction, so its priorities are taken for lossy",
                  profile_.label, direction);
      for (SwitchProfile::Class& lane : profile_.classes) lane.lossless = false;
    }
    const Value& length = field("cable-length").given()
                              ? field("cable-length")
                              : config_.get("qos roce", "", "cable-length");
    if (length.given()) {
      for (auto& entry : profile_.ports) {
        entry.second.delay = read_as(length, "cable-length", cable_delay);
      }
      draft_.note("{}: its cables are taken to be as long as its cable-length says.",
                  profile_.label);
    }
    if (!field("xoff-threshold").given() || !profile_.has_pfc()) return;
    const Bytes xoff = profile_.xoff.emplace(bytes_of(field("xoff-threshold"), "xoff-threshold"));
    // NVUE counts xon down from xoff.
    if (field("xon-threshold").given()) {
      profile_.xon = std::max(xoff - bytes_of(field("xon-threshold"), "xon-threshold"), 0_B);
    }
    for (SwitchProfile::Class& lane : profile_.classes) {
      if (lane.lossless && field("port-buffer").given()) {
        lane.headroom = std::max(bytes_of(field("port-buffer"), "port-buffer") - xoff, 0_B);
      }
    }
  }

  void read_ecn(const std::string& key, SwitchProfile::Class& lane) const {
    constexpr const char* kTable = "qos congestion-control * traffic-class #";
    if (!config_.table(kTable).contains(key)) return;
    const auto field = [&](const char* name) -> const Value& {
      return config_.get(kTable, key, name);
    };
    const bool only_drops = !lane.ecn && field("red").given() && says_on(field("red"));
    lane.ecn = read_marking(field("min-threshold"), field("max-threshold"), field("probability"),
                            lane.ecn.value_or(SwitchProfile::Marking{}));
    if (field("ecn").given() ? !says_on(field("ecn")) : only_drops) lane.ecn = {};
  }

  void read_schedule(const std::string& key, SwitchProfile::Class& lane) const {
    constexpr const char* kTable = "qos egress-scheduler * traffic-class #";
    if (const Value& mode = config_.get(kTable, key, "mode"); mode.given()) {
      lane.strict = same_name(mode.text(), "strict");
    }
    if (const Value& share = config_.get(kTable, key, "bw-percent"); share.given()) {
      lane.weight = std::max<std::int64_t>(integer_in(share, "bw-percent", 0, 100), 1);
    }
  }

  /// ECN and the scheduler are set by traffic class, which a priority is mapped to.
  void read_queues() {
    const std::string marking = usual_profile("congestion-control");
    const std::string scheduler = usual_profile("egress-scheduler");
    for (std::size_t priority = 0; priority < kPriorities; ++priority) {
      const Value& mapped =
          config_.get("qos egress-queue-mapping * switch-priority #",
                      fmt::format("{}|{}", kDefaultProfile, priority), "traffic-class");
      const std::int64_t queue = mapped.given() ? integer_in(mapped, "traffic-class", 0, 7)
                                                : static_cast<std::int64_t>(priority);
      SwitchProfile::Class& lane = profile_.classes.at(priority);
      if ((has_roce_ && queue == 3) || (queue == 0 && marking == kDefaultProfile)) {
        lane.ecn = SwitchProfile::Marking{};
      }
      if (has_roce_ && (queue == 0 || queue == 3)) lane.weight = 50;
      lane.strict = has_roce_ && queue == 6;
      if (is_multi_tc_) {
        constexpr std::array kShares = {4, 8, 18, 22, 22, 22, 4, 1};
        lane = {.lossless = lane.lossless,
                .ecn = {},
                .weight = kShares.at(static_cast<std::size_t>(queue))};
        if (queue >= 1 && queue <= 3) lane.ecn = {163_KB, 234_KB, 0.05};
      }
      read_ecn(fmt::format("{}|{}", marking, queue), lane);
      read_schedule(fmt::format("{}|{}", scheduler, queue), lane);
    }
  }

  void read_trimming() {
    constexpr const char* kTable = "system forwarding packet-trim";
    if (config_.table(kTable).contains("") ? !is_on(kTable) : !is_multi_tc_) return;
    const Value& size = config_.get(kTable, "", "size");
    profile_.trim_to = size.given() ? Bytes(integer_in(size, "size", 256, 1024)) : 256_B;
  }

  void read_pool() {
    constexpr Bytes kSpectrum4Memory = 158'229'504_B;
    const Value& percent =
        config_.get("qos traffic-pool *",
                    profile_.roce().lossless ? "roce-lossless" : "default-lossy", "memory-percent");
    if (!percent.given()) return;
    profile_.pool = kSpectrum4Memory * integer_in(percent, "memory-percent", 1, 100) / 100;
    draft_.note("{}: the pool is RoCE's {}% of the memory, and a Spectrum-4's is assumed.",
                profile_.label, percent.text());
  }

  void read_watchdog() {
    if (ports_with("interface * qos pfc-watchdog") == 0) return;
    const Value& period = config_.get("qos pfc-watchdog", "", "polling-interval");
    const Value& polls = config_.get("qos pfc-watchdog", "", "robustness");
    const Time poll =
        period.given() ? read_as(period, "polling-interval",
                                 [](const std::string& text) { return parse_offset(text, "ms"); })
                       : 100_ms;
    if (poll > 3600_s) refuse(period.where(), "polling-interval is over an hour; it counts ms");
    profile_.watchdog = poll * (polls.given() ? integer_in(polls, "robustness", 1, 1000) : 3);
    profile_.watchdog_restore = poll;
  }

  void read_routing() {
    const bool globally = is_on("router adaptive-routing");
    const std::size_t ports = ports_with("interface * router adaptive-routing");
    profile_.adaptive = globally;
    if (globally && ports == 0) {
      draft_.warn(
          "{}: adaptive routing is on, but no port enables it, as each must on the real switch; it "
          "is taken to be on",
          profile_.label);
    } else if (globally) {
      draft_.note("{}: adaptive routing is enabled on {}, and here applies to all.", profile_.label,
                  count_of(ports, "port"));
    } else if (ports > 0) {
      draft_.warn(
          "{}: ports enable adaptive routing, but it is not on globally, so flows are hashed",
          profile_.label);
    }
  }

  const ConfigTables& config_;
  SwitchProfile& profile_;
  Draft& draft_;
  bool has_roce_ = false;
  bool is_multi_tc_ = false;
};

}  // namespace

void interpret_nvue(const ConfigTables& config, SwitchProfile& profile, Draft& draft) {
  NvueProfile(config, profile, draft).read();
}

}  // namespace weft
