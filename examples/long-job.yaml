# 5,000 iterations of an all-reduce, during which one link runs at a tenth of its rate for 200 ms.
#
# With --extrapolate, weft simulates until the iterations' time has settled, and again when the
# fault begins and when it ends. The first command simulates every packet, to compare with:
#
#   weft run examples/long-job.yaml
#   weft run examples/long-job.yaml --extrapolate
name: long-job
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 4}
switch: {convergence: 1ms}
faults:
  - {name: optic, kind: link-slow, link: [leaf0, spine1], factor: 0.1, at: 400ms, for: 200ms}
jobs:
  - name: train
    kind: allreduce
    hosts: [0, 4, 1, 5, 2, 6, 3, 7]
    size: 512KiB
    compute: 150us
    iterations: 5000
