// Keeps plain records, one after another, in a packet's header bytes.
#pragma once

#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

namespace weft {

template <class Record>
void append_record(std::vector<std::byte>& header, const Record& record) {
  static_assert(std::is_trivially_copyable_v<Record>);
  header.resize(header.size() + sizeof record);
  std::memcpy(header.data() + header.size() - sizeof record, &record, sizeof record);
}

template <class Record>
std::size_t count_records(std::span<const std::byte> header) {
  return header.size() / sizeof(Record);
}

template <class Record>
Record read_record(std::span<const std::byte> header, std::size_t index) {
  Record record;
  std::memcpy(&record, header.subspan(index * sizeof record, sizeof record).data(), sizeof record);
  return record;
}

}  // namespace weft
