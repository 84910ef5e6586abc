# One job on all nine platforms: 32 hosts in random pairs, with one flow each. Those that spread a
# flow over all paths come close to the ideal time: spectrum-x, mrc, uet and infiniband-ar. The
# others keep it on one path, where it collides. A flow without pauses is a single flowlet, and this
# job is over before infiniband-sm's manager reacts (see infiniband-reaction.yaml).
#
#   weft run examples/platforms.yaml --set platform=roce-ecmp
#   weft run examples/platforms.yaml --set platform=spectrum-x
#   weft run examples/platforms.yaml --set platform=spectrum-x-flowlet
#   weft run examples/platforms.yaml --set platform=mrc
#   weft run examples/platforms.yaml --set platform=uet
#   weft run examples/platforms.yaml --set platform=infiniband
#   weft run examples/platforms.yaml --set platform=infiniband-sm
#   weft run examples/platforms.yaml --set platform=infiniband-ar
#   weft run examples/platforms.yaml --set platform=tcp
name: platforms
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
jobs:
  - {name: exchange, kind: permutation, size: 8MB}
