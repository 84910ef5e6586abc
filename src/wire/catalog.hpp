#pragma once

#include "core/registry.hpp"
#include "wire/buffer_policy.hpp"
#include "wire/congestion_control.hpp"
#include "wire/router.hpp"
#include "wire/transport.hpp"

namespace weft {

/// The algorithms that a scenario can name.
struct Catalog {
  Registry<Routing> routing;
  Registry<Buffering> buffers;
  Registry<Transport> transports;
  Registry<CongestionScheme> controls;
};

}  // namespace weft
