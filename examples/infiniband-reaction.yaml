# Who reacts to congestion, how soon, and at what cost in order. The subnet manager polls after 1 ms
# and has new tables live 5 ms later, so the first iterations take twice the time (`iterations_us`).
# A flow has one path at a time, and packets pass each other only between lanes. Switches that pick
# a port for each packet are fast from the first iteration, and reorder more (`reorder_distance`).
# infiniband-failure.yaml cuts a link under the same three.
#
#   weft run examples/infiniband-reaction.yaml
#   weft run examples/infiniband-reaction.yaml --set platform=infiniband-ar
#   weft run examples/infiniband-reaction.yaml --set platform=spectrum-x
name: infiniband-reaction
platform: infiniband-sm
topology: {kind: leaf-spine, leaves: 4, spines: 4, hosts_per_leaf: 4}
jobs:
  - {name: exchange, kind: permutation, size: 20MB, iterations: 12}
