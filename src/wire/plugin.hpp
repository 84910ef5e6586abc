// All that a plug-in needs. docs/plugins.md shows how to write and build one.
#pragma once

#include "core/param.hpp"
#include "wire/buffer_policy.hpp"
#include "wire/congestion_control.hpp"
#include "wire/router.hpp"
#include "wire/transport.hpp"

/// Opens the function in which a plug-in adds its algorithms: `WEFT_PLUGIN(catalog) { ... }`.
#define WEFT_PLUGIN(catalog)                                            \
  extern "C" int weft_plugin_layout() { return ::weft::kPluginLayout; } \
  extern "C" void weft_plugin_register(::weft::Catalog&(catalog))
