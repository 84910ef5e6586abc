#include "packet/frames/capture_file.hpp"

#include "core/spelling.hpp"
#include "packet/frames/framing.hpp"

namespace weft {

CaptureFile::CaptureFile(std::ostream& out, const Scenario& scenario)
    : scenario_(scenario), style_{scenario.priorities, is_segment_routed(scenario)}, writer_(out) {}

void CaptureFile::add(const Packet& packet, const Extension& extension, NodeId from,
                      PortId from_port, NodeId to) {
  const FrameContent content{packet, &extension,
                             payload_size(scenario_, packet, &extension, from, to)};
  const Hop hop{from, from_port, to, packet.port};
  frame_.clear();
  if (is_in_tunnel(scenario_, packet, from, to)) {
    const Graph& graph = scenario_.graph;
    const auto leaf = [&graph](HostId host) { return graph.ports(host)[0].peer - graph.hosts(); };
    write_tunnelled_frame(
        frame_, content, hop, style_,
        {leaf(packet.src), leaf(packet.dst), scenario_.tenants.of(packet.src).value_or(0) + 1});
  } else {
    write_frame(frame_, content, hop, style_);
  }
  writer_.add(packet.at, frame_);
}

}  // namespace weft
