# Llama 3 70B on 1,024 H100s, on every platform, with the price of the difference. The scheduler has
# handed out the servers at random, and the fabric is oversubscribed two to one. `make demo` runs this:
#
#   weft compare examples/demo.yaml
name: demo
topology: {kind: rail, gpu: h100, servers: 128, servers_per_leaf: 32, spines: 16}
cost: {gpus: 1024, gpu_hour: 3}
jobs:
  - name: train
    kind: training
    model: llama-3-70b
    sequence: 8192
    global_batch: 512    # 4 million tokens
    tp: 8
    pp: 4
    sharding: zero1
    sequence_parallel: true
    tp_overlap: true
    placement: random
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
