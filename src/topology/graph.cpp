#include "topology/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/spelling.hpp"

namespace weft {
namespace {

/// The same for all names that `same_name` takes for one.
std::string name_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char letter) { return same_name({&letter, 1}, "_"); });
  return key;
}

}  // namespace

Graph::Graph(Wiring wiring) : data_(std::make_shared<Data>()) {
  data_->wiring = std::move(wiring);
  std::vector<std::uint32_t>& first_end = data_->first_end;
  first_end.resize(nodes() + 1);
  data_->ends.resize(2 * links().size());
  for (const Link& link : links()) {
    ++first_end[link.a];
    ++first_end[link.b];
  }
  std::exclusive_scan(first_end.begin(), first_end.end(), first_end.begin(), 0U);
  std::vector<std::uint32_t> used(nodes());
  for (LinkId id = 0; id < links().size(); ++id) {
    const Link& link = links()[id];
    const std::uint32_t port_a = used[link.a]++;
    const std::uint32_t port_b = used[link.b]++;
    data_->ends[first_end[link.a] + port_a] = {link.b, id, static_cast<PortId>(port_b)};
    data_->ends[first_end[link.b] + port_b] = {link.a, id, static_cast<PortId>(port_a)};
  }
  for (NodeId node = data_->wiring.host_names.empty() ? hosts() : 0; node < nodes(); ++node) {
    data_->named.emplace(name_key(name(node)), node);
  }
}

void Graph::set_cable(LinkId link, Cable cable) {
  if (data_.use_count() > 1) data_ = std::make_shared<Data>(*data_);
  data_->wiring.links[link].cable = cable;
}

std::vector<LinkId> Graph::links_between(NodeId a, NodeId b) const {
  if (ports(b).size() < ports(a).size()) std::swap(a, b);
  std::vector<LinkId> found;
  for (const End& end : ports(a)) {
    if (end.peer == b) found.push_back(end.link);
  }
  return found;
}

PortId Graph::port_of(NodeId node, LinkId link) const {
  return static_cast<PortId>(std::ranges::lower_bound(ports(node), link, {}, &End::link) -
                             ports(node).begin());
}

std::vector<int> Graph::heights() const {
  std::vector<int> height(nodes(), std::numeric_limits<int>::max());
  std::fill_n(height.begin(), hosts(), 0);
  std::vector<NodeId> order(hosts());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const End& end : ports(order[done])) {
      if (height[end.peer] <= height[order[done]] + 1) continue;
      height[end.peer] = height[order[done]] + 1;
      order.push_back(end.peer);
    }
  }
  return height;
}

Rate Graph::total_rate(NodeId node) const {
  Rate total;
  for (const End& end : is_host(node) ? nic_ports(node) : ports(node)) total += cable(end).rate;
  return total;
}

std::string Graph::name(NodeId node) const {
  if (!is_host(node)) return data_->wiring.switch_names[node - hosts()];
  return data_->wiring.host_names.empty() ? fmt::format("host{}", node)
                                          : data_->wiring.host_names[node];
}

std::optional<NodeId> Graph::find(const std::string& name) const {
  std::vector<NodeId> alike;
  for (auto [known, end] = data_->named.equal_range(name_key(name)); known != end; ++known) {
    const std::string spelling = this->name(known->second);
    if (spelling == name) return known->second;
    if (same_name(spelling, name)) alike.push_back(known->second);
  }
  const std::optional<std::int64_t> number = host_number(name);
  if (data_->wiring.host_names.empty() && number && *number < hosts()) {
    return static_cast<NodeId>(*number);
  }
  return alike.size() == 1 ? std::optional(alike[0]) : std::nullopt;
}

std::string Graph::suggest_name(const std::string& wrong) const {
  if (data_->wiring.host_names.empty() && host_number(wrong)) {
    return fmt::format("the hosts are host0 to host{}", hosts() - 1);
  }
  std::vector<std::string> names = data_->wiring.switch_names;
  names.insert(names.end(), data_->wiring.host_names.begin(), data_->wiring.host_names.end());
  return suggest(wrong, names);
}

std::optional<std::int64_t> host_number(const std::string& name) {
  constexpr std::size_t kPrefix = 4;
  const bool fits = name.size() > kPrefix && name.size() < kPrefix + 18 &&
                    same_name(name.substr(0, kPrefix), "host") &&
                    name.find_first_not_of("0123456789", kPrefix) == std::string::npos;
  return fits ? std::optional(std::stoll(name.substr(kPrefix))) : std::nullopt;
}

}  // namespace weft
