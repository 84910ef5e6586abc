#pragma once

/// All that a plug-in needs. docs/plugins.md shows how to write and build one.
#include "core/param.hpp"
#include "wire/catalog.hpp"

namespace weft {

/// Rises whenever a built plug-in would no longer fit. Its source needs no change.
inline constexpr int kPluginLayout = 2;

}  // namespace weft

/// Opens the function in which a plug-in adds its algorithms: `WEFT_PLUGIN(catalog) { ... }`.
#define WEFT_PLUGIN(catalog)                                            \
  extern "C" int weft_plugin_layout() { return ::weft::kPluginLayout; } \
  extern "C" void weft_plugin_register(::weft::Catalog&(catalog))
