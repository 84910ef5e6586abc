# One training job on every platform, with the price of the difference. 32 GPUs, placed at random,
# run a step of data-parallel training, and reduce each layer's gradients during the backward pass.
# They stand for a cluster of 10,000 at $10 an hour. `make demo` runs this:
#
#   weft compare examples/demo.yaml
name: demo
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 400Gbps}}
cost: {gpus: 10000, gpu_hour: 10}
jobs:
  - {name: train, kind: training, placement: random, layers: 2, forward: 1ms, dp_size: 32MiB}
variants:
  roce-ecmp: {platform: roce-ecmp}
  roce-tuned: {platform: roce-ecmp, jobs.train.qps: 4}  # as with NCCL_IB_QPS_PER_CONNECTION=4
  spectrum-x: {platform: spectrum-x}
  spectrum-x-flowlet: {platform: spectrum-x-flowlet}
  mrc: {platform: mrc}
  uet: {platform: uet}
  infiniband: {platform: infiniband}
  infiniband-sm: {platform: infiniband-sm}
  infiniband-ar: {platform: infiniband-ar}
  tcp: {platform: tcp}
