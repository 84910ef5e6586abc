// What MPI processes tell each other between windows.
#pragma once

#include "core/processes.hpp"
#include "packet/engine/engine.hpp"
#include "runtime/host_stats.hpp"
#include "wire/packet.hpp"

namespace weft {

using PacketEngine = Engine<Packet, Extension>;

/// Between windows: swaps the packets that are bound for other processes, agrees on the next window
/// that has work, and adds the others' notices to this process's. If one is interrupted, all are.
void swap_mail(Processes& processes, PacketEngine& engine, std::vector<Notice>& notices,
               bool& interrupted);

}  // namespace weft
