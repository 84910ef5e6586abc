# One training job on every platform, with the price of the difference. Each step computes for 10 ms
# and then all-reduces its gradients round a ring whose neighbours sit on different leaves. The 32
# GPUs stand for a cluster of 10,000 at $10 an hour. `make demo` runs this:
#
#   weft compare examples/demo.yaml
name: demo
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 400Gbps}}
cost: {gpus: 10000, gpu_hour: 10}
jobs:
  - name: train
    kind: allreduce
    hosts: [0-31/8, 1-31/8, 2-31/8, 3-31/8, 4-31/8, 5-31/8, 6-31/8, 7-31/8]
    size: 64MiB
    compute: 10ms
variants:
  roce-ecmp: {platform: roce-ecmp}
  spectrum-x: {platform: spectrum-x}
  spectrum-x-flowlet: {platform: spectrum-x-flowlet}
  mrc: {platform: mrc}
  uet: {platform: uet}
  infiniband: {platform: infiniband}
  infiniband-sm: {platform: infiniband-sm}
  infiniband-ar: {platform: infiniband-ar}
  tcp: {platform: tcp}
