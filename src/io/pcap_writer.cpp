#include "io/pcap_writer.hpp"

#include <pcap/pcap.h>

#include <new>
#include <ostream>
#include <sstream>

namespace weft {
namespace {

constexpr int kSnapshotLength = 0x1'3ef7;

/// libpcap writes only to a FILE.
std::FILE* as_file(std::ostream& out) {
  const auto write = [](void* stream, const char* bytes, std::size_t size) -> ssize_t {
    static_cast<std::ostream*>(stream)->write(bytes, static_cast<std::streamsize>(size));
    return static_cast<ssize_t>(size);
  };
  std::FILE* file = fopencookie(&out, "w", {nullptr, write, nullptr, nullptr});
  if (file == nullptr) throw std::bad_alloc();
  return file;
}

}  // namespace

PcapWriter::PcapWriter(std::ostream& out)
    : capture_(pcap_open_dead_with_tstamp_precision(DLT_EN10MB, kSnapshotLength,
                                                    PCAP_TSTAMP_PRECISION_NANO),
               pcap_close),
      dumper_(capture_ ? pcap_dump_fopen(capture_.get(), as_file(out)) : nullptr, pcap_dump_close) {
  if (!dumper_) throw std::bad_alloc();
}

void PcapWriter::add(Time at, std::span<const std::byte> frame) {
  pcap_pkthdr header{};
  header.ts.tv_sec = at.count() / (1_s).count();
  header.ts.tv_usec = at.count() % (1_s).count() / (1_ns).count();
  header.caplen = header.len = static_cast<bpf_u_int32>(frame.size());
  pcap_dump(reinterpret_cast<u_char*>(dumper_.get()), &header,
            reinterpret_cast<const u_char*>(frame.data()));
}

std::string PcapWriter::signature() {
  std::ostringstream empty;
  { const PcapWriter header_only(empty); }
  return empty.str();
}

}  // namespace weft
