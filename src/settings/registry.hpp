// The kinds that a choice in a scenario can name, each with a way to make it.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/param.hpp"
#include "settings/value.hpp"

namespace weft {

/// The alternatives of one choice, such as the routing algorithms. Each has a name, its keys, and
/// a function from the resolved keys (and any further arguments) to a `Product`.
template <class Product, class... Arguments>
class Registry {
 public:
  using Maker = std::function<Product(const Value&, Arguments...)>;

  void add(Kind kind, Maker maker) {
    for (const Kind& known : kinds_) {
      if (known.name == kind.name) {
        refuse({}, "two algorithms are called \"{}\"; rename one", kind.name);
      }
    }
    kinds_.push_back(std::move(kind));
    makers_.push_back(std::move(maker));
  }

  const std::vector<Kind>& kinds() const { return kinds_; }

  Product make(const Value& choice, Arguments... arguments) const {
    std::size_t index = 0;
    while (kinds_.at(index).name != choice.kind()) ++index;
    return makers_[index](choice, arguments...);
  }

 private:
  std::vector<Kind> kinds_;
  std::vector<Maker> makers_;
};

}  // namespace weft
