// Decodes the protobuf messages of one rank's Chakra trace.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// What weft needs of a node of a Chakra execution trace.
struct ChakraNode {
  enum Type : std::uint8_t { kMetadata = 1, kSend = 5, kReceive = 6, kCollective = 7 };

  std::uint64_t id = 0;
  std::string name;
  std::uint64_t type = 0;
  std::vector<std::uint64_t> dependencies;  ///< of data, which alone order the nodes
  std::vector<std::uint64_t> callers;       ///< what the file calls control dependencies
  std::uint64_t start_us = 0;
  std::uint64_t duration_us = 0;
  std::string inputs;
  std::optional<std::int64_t> comm_type;
  std::optional<std::int64_t> comm_size;
  std::optional<std::int64_t> comm_src;
  std::optional<std::int64_t> comm_dst;
  std::int64_t comm_tag = 0;
  std::string pg_name;
  bool on_cpu = false;
  std::optional<std::int64_t> stream;
  std::int64_t num_ops = 0;
  std::int64_t tensor_size = 0;
};

/// Whether it starts with a GlobalMetadata message, plain or gzipped.
bool is_chakra_file(const std::filesystem::path& path);

/// Reads one node at a time, so that memory does not grow with the file.
void for_each_chakra_node(const std::filesystem::path& path,
                          const std::function<void(const ChakraNode&)>& visit);

}  // namespace weft
