#include "scenario/tenants.hpp"

#include "core/spelling.hpp"
#include "scenario/fleet.hpp"

namespace weft {

Param tenants_param() {
  return param::table(
      "tenants",
      "Names with their hosts. Each is a VRF, with VXLAN between leaves and no traffic to another",
      param::members("", ""));
}

Tenants::Tenants(const Value& keys, const Graph& graph) {
  for (const auto& [name, members] : keys.entries()) {
    tenant_of_.resize(graph.hosts());
    for (const HostId host : select_hosts(graph, members, "tenants." + printable(name))) {
      if (tenant_of_[host]) {
        refuse(members.where(), "{} is in {} and in {}; keep it in one",
               printable(graph.name(host)), describe(host), in_quotes(name));
      }
      tenant_of_[host] = names_.size();
    }
    names_.push_back(name);
  }
}

std::string Tenants::describe(HostId host) const {
  return of(host) ? "tenant " + in_quotes(names_[*of(host)]) : "no tenant";
}

}  // namespace weft
