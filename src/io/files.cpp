#include "io/files.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace weft {

std::optional<std::string> read_bytes(const std::filesystem::path& path, Bytes most) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; file && std::ssize(bytes) < most.count();) {
    file.read(block.data(), std::min(std::ssize(block), most.count() - std::ssize(bytes)));
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.is_open() || file.bad()) return std::nullopt;
  return bytes;
}

GzipReader::GzipReader(const std::filesystem::path& path)
    : file_(gzopen(path.c_str(), "rb"), gzclose) {}

bool GzipReader::read(std::span<char> bytes) {
  return gzfread(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size();
}

bool GzipReader::is_damaged() const {
  int error = Z_OK;
  gzerror(file_.get(), &error);
  return error != Z_OK;
}

}  // namespace weft
