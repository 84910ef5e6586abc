#include "workload/traces/chakra_file.hpp"

#include <cerrno>
#include <protozero/pbf_reader.hpp>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "io/files.hpp"

namespace weft {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

constexpr std::uint32_t as_varint(std::uint32_t field) {
  return tag_and_type(field, pbf_wire_type::varint);
}
constexpr std::uint32_t as_bytes(std::uint32_t field) {
  return tag_and_type(field, pbf_wire_type::length_delimited);
}

/// Messages, each after its length.
class MessageStream {
 public:
  explicit MessageStream(const std::filesystem::path& path) : file_(path) {}

  bool is_open() const { return file_.is_open(); }

  /// Nothing at the end. Throws protozero's exceptions where the file is damaged.
  std::optional<pbf_reader> next() {
    constexpr std::uint64_t kLongestMessage = 256 << 20;
    constexpr std::uint64_t kBlock = 64 << 10;
    std::string prefix;
    for (char byte = '\x80'; (byte & 0x80) != 0 && prefix.size() < protozero::max_varint_length;) {
      if (!file_.read({&byte, 1})) {
        if (prefix.empty() && !file_.is_damaged()) return std::nullopt;
        throw protozero::end_of_buffer_exception();
      }
      prefix += byte;
    }
    const char* first = prefix.data();
    const std::uint64_t length = protozero::decode_varint(&first, first + prefix.size());
    if (length > kLongestMessage) throw protozero::invalid_length_exception();
    // Any text may start with what looks like a great length, so memory follows what is there.
    for (message_.clear(); message_.size() < length;) {
      const std::size_t have = message_.size();
      const std::size_t part = std::min(length - have, kBlock);
      message_.resize(have + part);
      if (!file_.read({&message_[have], part})) throw protozero::end_of_buffer_exception();
    }
    return pbf_reader(message_);
  }

 private:
  GzipReader file_;
  std::string message_;
};

void read_attribute(pbf_reader attribute, ChakraNode& node) {
  std::string name;
  std::optional<std::int64_t> number;
  std::string text;
  while (attribute.next()) {
    switch (attribute.tag_and_type()) {
      case as_bytes(1):
        name = attribute.get_string();
        break;
      case as_varint(7):  // int32, int64, uint32, uint64 and bool
      case as_varint(9):
      case as_varint(11):
      case as_varint(13):
      case as_varint(27):
        number = attribute.get_int64();
        break;
      case as_bytes(29):
        text = attribute.get_string();
        break;
      default:
        attribute.skip();
    }
  }
  if (name == "comm_type") node.comm_type = number.value_or(0);
  if (name == "comm_size") node.comm_size = number;
  if (name == "comm_src") node.comm_src = number;
  if (name == "comm_dst") node.comm_dst = number;
  if (name == "comm_tag") node.comm_tag = number.value_or(0);
  if (name == "pg_name") node.pg_name = number ? std::to_string(*number) : text;
  if (name == "stream") node.stream = number;
  if (name == "num_ops") node.num_ops = number.value_or(0);
  if (name == "tensor_size") node.tensor_size = number.value_or(0);
  if (name == "is_cpu_op") node.on_cpu = number.value_or(0) != 0;
}

ChakraNode read_node(pbf_reader message) {
  ChakraNode node;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case as_varint(1):
        node.id = message.get_uint64();
        break;
      case as_bytes(2):
        node.name = message.get_string();
        break;
      case as_varint(3):
        node.type = message.get_uint64();
        break;
      case as_varint(4):  // dependencies come singly or packed
        node.callers.push_back(message.get_uint64());
        break;
      case as_varint(5):
        node.dependencies.push_back(message.get_uint64());
        break;
      case as_bytes(4):
        for (const std::uint64_t id : message.get_packed_uint64()) node.callers.push_back(id);
        break;
      case as_bytes(5):
        for (const std::uint64_t id : message.get_packed_uint64()) node.dependencies.push_back(id);
        break;
      case as_varint(6):
        node.start_us = message.get_uint64();
        break;
      case as_varint(7):
        node.duration_us = message.get_uint64();
        break;
      case as_bytes(8):
        node.inputs = message.get_string();
        break;
      case as_bytes(10):
        read_attribute(message.get_message(), node);
        break;
      default:
        message.skip();
    }
  }
  return node;
}

/// GlobalMetadata has a version and attributes, and nothing else.
bool is_metadata(pbf_reader message) {
  for (; message.next(); message.skip()) {
    if (message.tag_and_type() != as_bytes(1) && message.tag_and_type() != as_bytes(2)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool is_chakra_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return false;
  MessageStream stream(path);
  try {
    const std::optional<pbf_reader> first = stream.is_open() ? stream.next() : std::nullopt;
    if (!first || !is_metadata(*first)) return false;
    // Text can pass for metadata by chance, but hardly for a node as well. Without one the name
    // must tell.
    const std::optional<pbf_reader> second = stream.next();
    return second ? read_node(*second).type <= ChakraNode::kCollective
                  : path.filename().string().find(".et") != std::string::npos;
  } catch (const protozero::exception&) {
    return false;
  }
}

void for_each_chakra_node(const std::filesystem::path& path,
                          const std::function<void(const ChakraNode&)>& visit) {
  const Where where(printable(path.string()));
  MessageStream stream(path);
  if (!stream.is_open()) {
    refuse(where, "cannot read it: {}; check the path", std::generic_category().message(errno));
  }
  std::int64_t nodes = 0;
  try {
    const std::optional<pbf_reader> first = stream.next();
    if (!first || !is_metadata(*first)) {
      refuse(where,
             "it does not start with Chakra's GlobalMetadata; convert it with a current "
             "chakra_converter");
    }
    for (; const std::optional<pbf_reader> message = stream.next(); ++nodes) {
      visit(read_node(*message));
    }
  } catch (const protozero::exception&) {
    refuse(where, "it is cut short or damaged after {} nodes; copy it again, as a binary file",
           nodes);
  }
}

}  // namespace weft
