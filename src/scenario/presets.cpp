#include "scenario/presets.hpp"

namespace weft {

const std::vector<Platform>& platforms() {
  static const std::vector<Platform> all = {
      {"roce-ecmp", "RoCEv2 as it is most often deployed", R"({
         switch: {routing: ecmp, flow_control: pfc},
         nic: {transport: go-back-n, cc: dcqcn}})"},
      {"spectrum-x", "Adaptive routing, direct placement and control by telemetry", R"({
         switch: {routing: {kind: adaptive, weighted: true, eligible: reordering},
                  flow_control: pfc},
         nic: {transport: ddp, cc: spectrum-x}})"},
      {"spectrum-x-flowlet", "Flowlets, for NICs that cannot reorder", R"({
         switch: {routing: flowlet, flow_control: pfc},
         nic: {transport: go-back-n, cc: dcqcn}})"},
      {"mrc", "Multipath Reliable Connection over source routes, with trimming and no PFC", R"({
         switch: {routing: source, flow_control: none, trimming: true, trim_to: 162,
                  ecn: {min: auto, max: auto, last_hop: false}},
         nic: {transport: mrc, cc: nscc, header: 162}})"},
      {"uet", "htsim's Ultra Ethernet baseline: the same parts, with hashed spraying", R"({
         switch: {routing: ecmp, flow_control: none, trimming: true, ecn: {min: auto, max: auto}},
         nic: {transport: {kind: mrc, variant: htsim, spray: mixed, entropies: 64, loss_rtts: off},
               cc: nscc, header: 64}})"},
      {"infiniband", "Credits, and static routes from a subnet manager", R"({
         switch: {routing: subnet-manager, flow_control: credit, ecn: none, latency: 200ns},
         nic: {transport: go-back-n, cc: none, header: 26}})"},
      {"infiniband-sm", "The manager reroutes around load, and packets are spread over lanes", R"({
         switch: {routing: {kind: subnet-manager, engine: dfsssp, rebalance: 1ms},
                  flow_control: {kind: credit, spray_lanes: true}, ecn: none, latency: 200ns},
         nic: {transport: ddp, cc: none, header: 26}})"},
      {"infiniband-ar", "Adaptive routing in the switch, as it is deployed", R"({
         switch: {routing: {kind: adaptive, grades: [], refresh: 0}, flow_control: credit,
                  ecn: none, latency: 200ns, convergence: 1ms},
         nic: {transport: ddp, cc: none, header: 26}})"},
      {"tcp", "A lossy Ethernet, and the kernel's TCP", R"({
         switch: {routing: ecmp, flow_control: none, ecn: none},
         nic: {transport: tcp, cc: cubic}})"},
  };
  return all;
}

const std::vector<Model>& switch_models() {
  static const std::vector<Model> all = {
      {"spectrum-4",
       {51'200_Gbps, 800_Gbps, 200_Gbps},
       "{buffer: {size: 158229504}, latency: 600ns, cut_through: true}"},
      {"tomahawk-5",
       {51'200_Gbps, 800_Gbps, 200_Gbps},
       "{buffer: {size: 165660324}, latency: 600ns, cut_through: true}"},
      {"quantum-2",
       {25'600_Gbps, 400_Gbps, 200_Gbps},
       "{latency: 200ns, cut_through: true}",
       true,
       128_KiB},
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
