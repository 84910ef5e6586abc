# A loss that the switch cannot see. Spine0 has one of its four links to leaf1 left, but leaf0's own
# uplinks look alike, so it sends spine0 a quarter of the traffic. Every flow is sprayed over that
# one link, so it sets the pace of all. Weights from the routing protocol cure it, and so do load
# reports from the neighbours.
#
#   weft run examples/loop-switch-remote.yaml --set switch.routing.weighted=false
#   weft run examples/loop-switch-remote.yaml
#   weft run examples/loop-switch-remote.yaml --set switch.routing.weighted=false --set switch.routing.neighbours=true
name: loop-switch-remote
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 12, parallel: 4}
switch: {convergence: 50us}
faults:
  - {name: cut, kind: link-down, link: [spine0, leaf1], index: 0-2}
jobs:
  - {name: exchange, kind: shift, by: 12, size: 20MB, start: 100us}  # once the weights are in
