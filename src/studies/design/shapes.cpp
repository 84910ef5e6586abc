#include "studies/design/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/tally.hpp"

namespace weft {
namespace {

/// These split 64 ports into 32 and 32, 42 and 21, 48 and 16, and 56 and 8.
constexpr std::array<std::int64_t, 4> kOversubscriptions = {1, 2, 3, 7};
/// With one, a single switch could cut the fabric in pieces.
constexpr std::int64_t kFewestSpines = 2;

/// Finds the shape with the fewest switches, and then the fewest cables.
class ShapeSearch {
 public:
  ShapeSearch(FabricLayout layout, std::int64_t servers, std::int64_t rails, std::int64_t ports)
      : layout_(layout), servers_(servers), rails_(rails), ports_(ports) {}

  std::optional<FabricShape> smallest(std::int64_t at_leaves, std::int64_t at_spines) {
    best_.reset();
    const FabricShape flat = with_leaves_of(servers_);
    if (flat.downlinks <= ports_ && layout_ != FabricLayout::rails) return flat;
    const std::vector<FabricShape> bases = leaf_tiers(ports_ * at_leaves / (at_leaves + 1));
    for (const FabricShape& base : bases) {
      if (at_spines == 1) add_spines(base, divide_up(base.downlinks, at_leaves));
    }
    if (best_ || layout_ == FabricLayout::rail_only) return best_;
    for (const FabricShape& base : bases) {
      add_pods(base, divide_up(base.downlinks, at_leaves), at_spines);
    }
    return best_;
  }

 private:
  bool has_rails() const { return layout_ != FabricLayout::top_of_rack; }

  FabricShape with_leaves_of(std::int64_t servers) const {
    return {.layout = layout_,
            .leaves = divide_up(servers_, servers) * (has_rails() ? rails_ : 1),
            .servers_per_leaf = servers,
            .downlinks = servers * (has_rails() ? 1 : rails_)};
  }

  /// A rail's last leaf may be partly empty, but racks are all alike.
  std::vector<FabricShape> leaf_tiers(std::int64_t most_downlinks) const {
    std::vector<FabricShape> tiers;
    for (std::int64_t servers = std::min(servers_, most_downlinks); servers > 0; --servers) {
      const FabricShape shape = with_leaves_of(servers);
      const bool is_even = has_rails()
                               ? divide_up(servers_, divide_up(servers_, servers)) == servers
                               : servers_ % servers == 0;
      if (is_even && shape.downlinks <= most_downlinks) tiers.push_back(shape);
    }
    return tiers;
  }

  /// Calls `visit` with each way to spread a leaf's uplinks over its pod's spines.
  template <class Visit>
  void for_each_spread(FabricShape shape, std::int64_t uplinks, const Visit& visit) const {
    for (shape.parallel = 1; shape.parallel * shape.leaves / shape.pods <= ports_;
         ++shape.parallel) {
      shape.spines = std::max(divide_up(uplinks, shape.parallel), kFewestSpines);
      if (shape.downlinks + shape.spines * shape.parallel <= ports_) visit(shape);
    }
  }

  void add_spines(FabricShape base, std::int64_t uplinks) {
    base.pods = layout_ == FabricLayout::rail_only ? rails_ : 1;
    for_each_spread(base, uplinks, [this](const FabricShape& shape) { offer(shape); });
  }

  void add_pods(FabricShape base, std::int64_t uplinks, std::int64_t at_spines) {
    const std::int64_t rows = base.leaves / (has_rails() ? rails_ : 1);
    for (base.pods = 2; base.pods <= std::min(rows, ports_); ++base.pods) {
      if (rows % base.pods != 0) continue;
      for_each_spread(base, uplinks,
                      [&](const FabricShape& shape) { add_cores(shape, at_spines); });
    }
  }

  void add_cores(FabricShape shape, std::int64_t at_spines) {
    const std::int64_t down = shape.leaves / shape.pods * shape.parallel;
    for (; shape.core_parallel * shape.pods <= ports_; ++shape.core_parallel) {
      const std::int64_t cores_each = divide_up(divide_up(down, at_spines), shape.core_parallel);
      shape.cores = shape.spines * cores_each;
      if (down + cores_each * shape.core_parallel <= ports_) offer(shape);
    }
  }

  void offer(const FabricShape& shape) {
    const auto size = [](const FabricShape& one) {
      return std::pair(one.switches(), one.uplinks() + one.core_links());
    };
    if (!best_ || size(shape) < size(*best_)) best_ = shape;
  }

  FabricLayout layout_;
  std::int64_t servers_;
  std::int64_t rails_;
  std::int64_t ports_;
  std::optional<FabricShape> best_;
};

}  // namespace

const char* name_of(FabricLayout layout) {
  static constexpr std::array kNames = {"rails", "top-of-rack", "rail-only"};
  return kNames.at(static_cast<std::size_t>(layout));
}

double FabricShape::leaf_oversubscription() const {
  if (spines == 0) return 1;
  return std::max(static_cast<double>(downlinks) / static_cast<double>(spines * parallel), 1.0);
}

double FabricShape::spine_oversubscription() const {
  if (cores == 0) return 1;
  return std::max(static_cast<double>(uplinks()) / static_cast<double>(core_links()), 1.0);
}

std::string describe(const FabricShape& shape) {
  std::string text = fmt::format("{}, {}", name_of(shape.layout), count_of(shape.tiers(), "tier"));
  if (shape.tiers() == 1) return text;
  if (shape.spine_oversubscription() > 1) {
    return fmt::format("{}, {:.2g}:1 at the spines", text, shape.spine_oversubscription());
  }
  return fmt::format("{}, {:.2g}:1", text, shape.leaf_oversubscription());
}

std::vector<ShapeSeries> cable_shapes(std::int64_t servers, const Servers& kind,
                                      std::int64_t ports) {
  using enum FabricLayout;
  std::vector<ShapeSeries> all;
  for (const FabricLayout layout : {rails, top_of_rack, rail_only}) {
    if (layout != top_of_rack && kind.nics() == 1) continue;
    ShapeSearch search(layout, servers, kind.nics(), ports);
    ShapeSeries thin_leaves;
    ShapeSeries thin_cores;
    const auto add = [](ShapeSeries& series, const std::optional<FabricShape>& shape) {
      if (shape && std::ranges::count(series, *shape) == 0) series.push_back(*shape);
    };
    for (const std::int64_t ratio : kOversubscriptions) {
      add(thin_leaves, search.smallest(ratio, 1));
      const bool has_cores = !thin_leaves.empty() && thin_leaves[0].cores > 0;
      if (ratio > 1 && has_cores) add(thin_cores, search.smallest(1, ratio));
    }
    std::erase_if(thin_cores,
                  [](const FabricShape& shape) { return shape.spine_oversubscription() == 1; });
    for (ShapeSeries* series : {&thin_leaves, &thin_cores}) {
      if (!series->empty()) all.push_back(std::move(*series));
    }
  }
  return all;
}

}  // namespace weft
