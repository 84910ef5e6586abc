// Draws the sizes of flows from a distribution.
#pragma once

#include <algorithm>
#include <vector>

#include "core/random.hpp"
#include "core/units.hpp"

namespace weft {

/// Flow sizes, as a cumulative distribution that is linear between its points.
struct SizeDistribution {
  struct Point {
    Bytes size;
    double share = 0;  ///< rises to 1
  };
  std::vector<Point> points;

  double mean() const {
    double mean = points.front().size.real() * points.front().share;
    for (std::size_t i = 1; i < points.size(); ++i) {
      mean += (points[i - 1].size + points[i].size).real() / 2 *
              (points[i].share - points[i - 1].share);
    }
    return std::max(mean, 1.0);
  }

  Bytes draw(Random& random) const {
    const double share = random.uniform();
    const auto above = std::ranges::upper_bound(points, share, {}, &Point::share);
    if (above == points.begin()) return std::max(above->size, 1_B);
    const Point& below = *(above - 1);
    return std::max(
        below.size +
            (above->size - below.size).scaled((share - below.share) / (above->share - below.share)),
        1_B);
  }
};

}  // namespace weft
