# Two transfers across four spines, run for real: ten processes, and a pair of UDP sockets for each
# link. spine1's process ends after 40 us, and MRC moves to the other three. weft prints each
# switch's process id, so you can `kill` a second spine yourself. The simulation is for comparison.
#
#   weft live examples/live.yaml
#   weft run examples/live.yaml
name: live
platform: mrc
topology: {kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 2}
faults:
  - {kind: switch-down, switch: spine1, at: 40us}
jobs:
  - {name: copy, kind: flows, flows: [{src: 0, dst: 2, size: 10MB}, {src: 1, dst: 3, size: 10MB}]}
