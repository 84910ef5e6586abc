// Loads the plug-ins that a scenario lists.
#pragma once

#include "settings/value.hpp"
#include "wire/catalog.hpp"

namespace weft {

/// Loads a shared library, for the rest of the process, and lets it add to the catalog.
void load_plugin(const Value& path, Catalog& catalog);

}  // namespace weft
