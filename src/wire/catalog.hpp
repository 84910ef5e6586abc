// The algorithms that a scenario can name, each with a way to make it. It declares their interfaces
// only by name, so that code which merely chooses among them knows nothing of packets.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/random.hpp"
#include "settings/registry.hpp"

namespace weft {

class BufferPolicy;
class CongestionControl;
class Receiver;
class ReceiverHook;
class Router;
class Sender;
class Spray;
class SwitchHook;
struct FabricFacts;
struct PathFacts;
struct RoundTrip;

/// A central manager that gives every switch one port for each host.
struct ManagerSettings {
  std::string engine;
  Time reaction;
  Time rebalance = kNever;
  double busy_share = 1;

  bool operator==(const ManagerSettings&) const = default;
};

/// How a switch spreads one connection's packets over its next hops, for the flow engine.
enum class Spreading : std::uint8_t {
  unknown,  ///< only packets can tell
  none,     ///< its choice follows from the destination, the entropy and the routes alone
  in_flowlets,
  evenly,
  by_rate,    ///< of each port
  by_weight,  ///< of each port in the routes
};

struct Routing {
  /// Each switch has a seed of its own.
  std::function<std::unique_ptr<Router>(Seed)> make;
  /// Whether it reorders the packets of connections that cannot take that.
  bool reorders_all = false;
  /// Whether `choose` is called even when there is a single port.
  bool sees_every_packet = false;
  /// If so the switch keeps its first next hops whatever fails, and drops what meets a dead port.
  bool is_static = false;
  std::optional<ManagerSettings> manager = {};
  /// For connections that need their order, and for the others.
  Spreading of_ordered = Spreading::unknown;
  Spreading of_unordered = of_ordered;

  Spreading spread(bool takes_any_order) const {
    return takes_any_order ? of_unordered : of_ordered;
  }
};

struct Buffering {
  std::function<std::unique_ptr<BufferPolicy>()> make;
};

struct RetryPolicy {
  Time timeout;
  std::int64_t retries = 0;
  bool is_automatic = false;  ///< the user left the timeout to the transport
  bool has_automatic_retries = false;
};

/// What an ACK has after its BTH.
inline constexpr Bytes kAethSize = 4_B;

struct Transport {
  enum class Feedback { none, cumulative, selective };

  std::function<std::unique_ptr<Sender>(const RetryPolicy&, const RoundTrip&)> make_sender;
  std::function<std::unique_ptr<Receiver>()> make_receiver;
  Feedback feedback = Feedback::cumulative;
  bool takes_any_order = false;
  Time default_timeout;
  /// What a job that chooses this transport gets if it names no congestion control.
  std::string default_control = {};
  Time kernel_latency = {};  ///< for each packet that arrives, data or ACK
  Rate max_rate = Rate::max();
  /// For a multipath transport, whose packets may also be trimmed. It is given the number of paths.
  std::function<std::unique_ptr<Spray>(Seed, std::size_t)> make_spray = {};
  /// What an ACK and a probe without data cost on the wire, beyond a data packet's header.
  Bytes ack_beyond_header = kAethSize;
  Bytes probe_beyond_header = kAethSize;

  bool has_acks() const { return feedback != Feedback::none; }
};

struct CongestionScheme {
  std::function<std::unique_ptr<CongestionControl>(const PathFacts&)> make;
  /// The receiver answers marked packets with CNPs, at least this far apart. kNever for no CNPs.
  Time cnp_gap = kNever;
  /// Whether `on_ack` is called. Such a scheme needs a transport that has ACKs.
  bool reads_acks = false;
  /// If set, packets carry `Extension::header`, and it costs them this much on the wire.
  std::optional<Bytes> header = {};
  std::function<std::unique_ptr<SwitchHook>(const FabricFacts&)> make_switch_hook = {};
  std::function<std::unique_ptr<ReceiverHook>()> make_receiver_hook = {};
};

/// Rises whenever a built plug-in would no longer fit. Its source needs no change.
inline constexpr int kPluginLayout = 2;

struct Catalog {
  Registry<Routing> routing;
  Registry<Buffering> buffers;
  Registry<Transport> transports;
  Registry<CongestionScheme> controls;
};

/// Those that weft comes with.
Catalog builtin_catalog();

}  // namespace weft
