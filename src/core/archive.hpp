// Values as bytes, between processes of the same build. It is no file format.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "core/processes.hpp"
#include "core/units.hpp"

namespace weft {

template <class T>
concept Plain = std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>;

template <class Archive, Plain T>
void serialize(Archive& archive, T& value) {
  archive(cereal::binary_data(&value, sizeof value));
}

template <class Archive, class Unit>
void serialize(Archive& archive, Quantity<Unit>& quantity) {
  archive(cereal::binary_data(&quantity, sizeof quantity));
}

template <class... Values>
std::string to_bytes(const Values&... values) {
  std::ostringstream out;
  cereal::BinaryOutputArchive{out}(values...);
  return std::move(out).str();
}

template <class... Values>
void from_bytes(std::string bytes, Values&... values) {
  std::istringstream in(std::move(bytes));
  cereal::BinaryInputArchive{in}(values...);
}

/// Every process's items, in the order of their ranks. `processes` is null in a run on its own.
template <class T>
std::vector<T> all_gather(Processes* processes, std::vector<T> own) {
  if (processes == nullptr) return own;
  std::vector<T> all;
  for (std::string& bytes : processes->exchange(std::vector(processes->count(), to_bytes(own)))) {
    from_bytes(std::move(bytes), own);
    std::ranges::move(own, std::back_inserter(all));
  }
  return all;
}

}  // namespace weft

namespace cereal {

// In one piece, where cereal would go item by item.
template <class T>
requires weft::Plain<T> || std::same_as<T, std::byte>
void save(BinaryOutputArchive& archive, const std::vector<T>& items) {
  archive(items.size(), binary_data(items.data(), items.size() * sizeof(T)));
}

template <class T>
requires weft::Plain<T> || std::same_as<T, std::byte>
void load(BinaryInputArchive& archive, std::vector<T>& items) {
  std::size_t size = 0;
  archive(size);
  items.resize(size);
  archive(binary_data(items.data(), size * sizeof(T)));
}

}  // namespace cereal
