# A link fails in mid-job. Its own leaf avoids it at once, but the others keep sending to its spine,
# which has no way down, until routes converge. `bypass_us` is when the losses end, and
# `recovery_us` when the last lost packet has been made good, which takes a 1 ms timeout too.
#
#   weft run examples/failure.yaml
#   weft run examples/failure.yaml --set switch.convergence=100us
name: failure
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 4, spines: 4, hosts_per_leaf: 4}
switch: {convergence: 3ms}
faults:
  - {name: cable, kind: link-down, link: [leaf1, spine0], at: 300us}
jobs:
  - {name: train, kind: allreduce, hosts: [0-15/4, 1-15/4, 2-15/4, 3-15/4], size: 32MiB}
