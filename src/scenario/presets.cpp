#include "scenario/presets.hpp"

namespace weft {

const std::vector<Platform>& platforms() {
  static const std::vector<Platform> all = {
      {"roce-ecmp", "RoCEv2 as it is most often deployed",
       "{switch: {routing: ecmp, flow_control: pfc}, nic: {transport: go-back-n, cc: dcqcn}}"},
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

}  // namespace weft
