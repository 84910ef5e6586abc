// Fields in network byte order. `Width` counts bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft {

using ByteString = std::vector<std::byte>;

class OctetWriter {
 public:
  explicit OctetWriter(ByteString& out) : out_(out) {}

  /// The low bytes of `value`.
  template <std::size_t Width, class Integer>
  void put(Integer value) {
    zeros(Width);
    patch<Width>(size() - Width, value);
  }
  template <std::size_t Width, class Integer>
  void patch(std::size_t at, Integer value) {
    for (std::size_t i = 0; i < Width; ++i) {
      out_[at + i] =
          static_cast<std::byte>(static_cast<std::uint64_t>(value) >> (8 * (Width - 1 - i)));
    }
  }
  void append(std::span<const std::byte> bytes) {
    out_.insert(out_.end(), bytes.begin(), bytes.end());
  }
  void zeros(std::size_t count) { out_.resize(out_.size() + count); }

  std::size_t size() const { return out_.size(); }
  std::span<const std::byte> from(std::size_t at) const { return std::span(out_).subspan(at); }

 private:
  ByteString& out_;
};

/// Past the end it reads zeros and nothing, and remembers that it did.
class OctetReader {
 public:
  explicit OctetReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  template <std::size_t Width, class Integer = std::uint32_t>
  Integer get() {
    std::uint64_t value = 0;
    for (const std::byte byte : take(Width)) value = value << 8 | static_cast<std::uint64_t>(byte);
    return static_cast<Integer>(value);
  }
  std::span<const std::byte> take(std::size_t count) {
    overran_ = overran_ || count > rest_.size();
    if (overran_) return {};
    const std::span<const std::byte> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  bool overran() const { return overran_; }

 private:
  std::span<const std::byte> rest_;
  bool overran_ = false;
};

}  // namespace weft
