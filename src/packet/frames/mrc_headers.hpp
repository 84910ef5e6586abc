// The headers that follow the BTH in MRC's control packets: section 7.5.5 of the OCP MRC
// specification 1.0. docs/results.md lists the fields.
#pragma once

#include "packet/frames/octets.hpp"
#include "packet/nic/transport/sack.hpp"

namespace weft {

/// The SETH and CC_STATE.
void write_sack_header(OctetWriter& out, const Packet& reply, const SackCounts& counts);
/// The NETH.
void write_nack_header(OctetWriter& out, const Packet& reply);
/// The PETH.
void write_probe_header(OctetWriter& out, const Packet& probe);

/// Takes the low 24 bits of the first missing PSN, less one, and the bitmap.
std::uint32_t read_sack_header(OctetReader& in, Packet& reply);

}  // namespace weft
