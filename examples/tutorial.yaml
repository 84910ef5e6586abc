# The cluster of docs/tutorial.md: 16 GPUs on four leaves, and six steps of a job that computes and
# then all-reduces. Neighbours in its ring sit on different leaves.
#
#   weft run examples/tutorial.yaml
name: tutorial
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 4, spines: 6, hosts_per_leaf: 4, link: {rate: 400Gbps}}
cost: {gpus: 1024, gpu_hour: 3}
jobs:
  - name: train
    kind: allreduce
    hosts: [0-15/4, 1-15/4, 2-15/4, 3-15/4]
    size: 16MiB
    compute: 2ms
    iterations: 6
