#include "workload/nccl/layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace weft {

Layout::Layout(std::vector<HostId> hosts, const Servers& servers)
    : hosts_(std::move(hosts)), hardware_(servers), order_(ranks()), place_(ranks()) {
  std::map<std::uint32_t, std::uint32_t> numbers;
  for (const HostId host : hosts_) {
    server_of_.push_back(numbers.emplace(servers.domain_of(host), numbers.size()).first->second);
  }
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {},
                    [this](Rank rank) { return std::pair(server_of_[rank], hosts_[rank]); });
  for (std::uint32_t index = 0; index < ranks(); ++index) {
    if (server_of_[order_[index]] == first_.size()) first_.push_back(index);
    place_[order_[index]] = index - first_.back();
  }
  first_.push_back(ranks());
  least_gpus_ = least_nics_ = ranks();
  for (std::uint32_t server = 0; server < this->servers(); ++server) {
    least_gpus_ = std::min(least_gpus_, gpus_in(server));
    most_gpus_ = std::max(most_gpus_, gpus_in(server));
    std::uint32_t nics = 1;
    for (std::uint32_t index = first_[server] + 1; index < first_[server + 1]; ++index) {
      if (servers.nic_of(hosts_[order_[index]]) != servers.nic_of(hosts_[order_[index - 1]])) {
        ++nics;
      }
    }
    least_nics_ = std::min(least_nics_, nics);
  }
  trees_ = double_binary_tree(this->servers());
}

std::uint32_t Layout::depth(Rank rank, std::uint32_t channel) const {
  const std::uint32_t gpus = gpus_in(server_of_[rank]);
  return (place_[rank] + gpus - channel % gpus) % gpus;
}

Rank Layout::at_depth(std::uint32_t server, std::uint32_t depth, std::uint32_t channel) const {
  return order_[first_[server] + (depth + channel) % gpus_in(server)];
}

Rank Layout::at_position(std::int64_t position, std::uint32_t channel) const {
  const std::int64_t count = ranks();
  const auto index = static_cast<std::uint32_t>((position % count + count) % count);
  const std::uint32_t server = server_of_[order_[index]];
  return at_depth(server, index - first_[server], channel);
}

Rank Layout::on_rail_of(Rank from, Rank to) const {
  const HostId wanted = hardware_.on_rail_of(hosts_[from], hosts_[to]);
  const auto end = order_.begin() + first_[server_of_[from] + 1];
  const auto found =
      std::lower_bound(order_.begin() + first_[server_of_[from]], end, wanted,
                       [this](Rank rank, HostId host) { return hosts_[rank] < host; });
  return found != end && hosts_[*found] == wanted ? *found : from;
}

}  // namespace weft
