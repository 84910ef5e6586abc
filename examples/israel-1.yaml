# The incident that NVIDIA described on Israel-1. A training job's bandwidth dips unevenly, though
# every link is up. Adaptive routing takes many flows over one spine port whose optic comes and
# goes, so many NICs resend, but only that port counts errors. Once it is shut, every iteration is
# as fast as the first. Add `--out run`, and `weft diagnose run` names the link.
#
#   weft run examples/israel-1.yaml
#   weft run examples/israel-1.yaml --set drain=none
name: israel-1
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 10, hosts_per_leaf: 8}
nic: {model: bluefield-3}
faults:
  - {name: optic, kind: ber, link: [leaf1, spine3], one_way: true, at: 1ms, from: 1e-6, ber: 1.1e-3, spell: 500us}
drain: {kind: errors, uncorrectable: 10, poll: 1ms, delay: 8ms}  # the operator takes a while
jobs:
  - name: train
    kind: allreduce
    hosts: [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]
    size: 4MiB
    iterations: 16
    compute: 100us
