// The built-in algorithms of a switch, one to a file.
#pragma once

#include "wire/buffer_policy.hpp"
#include "wire/router.hpp"

namespace weft {

void add_ecmp_routing(Catalog& catalog);
void add_random_routing(Catalog& catalog);
void add_adaptive_routing(Catalog& catalog);
void add_flowlet_routing(Catalog& catalog);
void add_source_routing(Catalog& catalog);
void add_managed_routing(Catalog& catalog);

void add_dynamic_buffer(Catalog& catalog);
void add_static_buffer(Catalog& catalog);
void add_rate_buffer(Catalog& catalog);

}  // namespace weft
