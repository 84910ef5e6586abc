#pragma once

#include <array>

#include "workload/schedule.hpp"

namespace weft {

struct TreeNode {
  std::optional<Rank> parent;
  std::vector<Rank> children;
};
using Tree = std::vector<TreeNode>;

/// NCCL's two binary trees. A node that is a leaf in one is an inner node in the other.
std::array<Tree, 2> double_binary_tree(Rank ranks);

}  // namespace weft
