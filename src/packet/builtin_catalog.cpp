// Lists the built-in algorithms of switches and NICs, in the order of the reference page.
#include "packet/nic/algorithms.hpp"
#include "packet/switch/algorithms.hpp"

namespace weft {

namespace {

void add_no_control(Catalog& catalog) {
  catalog.controls.add({"none", "Line rate, with no window", {}}, [](const Value&) {
    return CongestionScheme{
        .make = [](const PathFacts& path) { return std::make_unique<CongestionControl>(path); }};
  });
}

}  // namespace

Catalog builtin_catalog() {
  Catalog catalog;
  add_ecmp_routing(catalog);
  add_random_routing(catalog);
  add_adaptive_routing(catalog);
  add_flowlet_routing(catalog);
  add_source_routing(catalog);
  add_managed_routing(catalog);
  add_dynamic_buffer(catalog);
  add_static_buffer(catalog);
  add_rate_buffer(catalog);
  add_go_back_n(catalog);
  add_ddp(catalog);
  add_mrc(catalog);
  add_tcp(catalog);
  add_udp(catalog);
  add_no_control(catalog);
  add_dcqcn(catalog);
  add_dcqcn_paper(catalog);
  add_spectrum_x_control(catalog);
  add_switch_rate_control(catalog);
  add_nscc(catalog);
  add_ib_control(catalog);
  add_hpcc(catalog);
  add_timely(catalog);
  add_dctcp(catalog);
  add_cubic(catalog);
  return catalog;
}

}  // namespace weft
