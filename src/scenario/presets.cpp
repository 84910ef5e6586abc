#include "scenario/presets.hpp"

namespace weft {

const std::vector<Platform>& platforms() {
  static const std::vector<Platform> all = {
      {"roce-ecmp", "RoCEv2 as it is most often deployed",
       "{switch: {routing: ecmp, flow_control: pfc}, nic: {transport: go-back-n, cc: dcqcn}}"},
      {"spectrum-x", "Adaptive routing, direct placement and control by telemetry",
       "{switch: {routing: {kind: adaptive, weighted: true, eligible: reordering}, flow_control: "
       "pfc}, nic: {transport: ddp, cc: spectrum-x}}"},
      {"spectrum-x-flowlet", "Flowlets, for NICs that cannot reorder",
       "{switch: {routing: flowlet, flow_control: pfc}, nic: {transport: go-back-n, cc: dcqcn}}"},
      {"tcp", "A lossy Ethernet, and the kernel's TCP",
       "{switch: {routing: ecmp, flow_control: none, ecn: none}, nic: {transport: tcp, cc: "
       "cubic}}"},
  };
  return all;
}

const std::vector<Model>& switch_models() {
  static const std::vector<Model> all = {
      {"spectrum-4",
       {51'200_Gbps, 800_Gbps, 200_Gbps},
       "{buffer: {size: 158229504}, latency: 600ns}"},
      {"tomahawk-5",
       {51'200_Gbps, 800_Gbps, 200_Gbps},
       "{buffer: {size: 165660324}, latency: 600ns}"},
      {"deep-buffer", {14'400_Gbps, 400_Gbps, 100_Gbps}, "{buffer: {size: 8GB}, latency: 4us}"},
  };
  return all;
}

const std::vector<Model>& nic_models() {
  static const std::vector<Model> all = {
      {"connectx-7", {400_Gbps, 400_Gbps, 100_Gbps}, "{}", false},
      {"bluefield-3", {400_Gbps, 400_Gbps, 100_Gbps}, "{}"},
      {"connectx-8", {800_Gbps, 800_Gbps, 100_Gbps}, "{}"},
  };
  return all;
}

}  // namespace weft
