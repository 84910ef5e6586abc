# Who repairs a failed link. Under the subnet manager, the flows routed over it lose everything
# until new tables are live, 5 ms later, and resume at their next timeout. An adaptive switch avoids
# its own dead port at once, but the other leaves must be told. That takes 1 ms under infiniband-ar.
# Spectrum-X waits for its routing protocol, 100 ms by default, and keeps losing packets; given
# 1 ms, it recovers as fast.
#
#   weft run examples/infiniband-failure.yaml
#   weft run examples/infiniband-failure.yaml --set platform=infiniband-ar
#   weft run examples/infiniband-failure.yaml --set platform=spectrum-x
#   weft run examples/infiniband-failure.yaml --set platform=spectrum-x --set switch.convergence=1ms
name: infiniband-failure
platform: infiniband-sm
topology: {kind: leaf-spine, leaves: 4, spines: 4, hosts_per_leaf: 4}
faults:
  - {name: cable, kind: link-down, link: [leaf1, spine0], at: 300us}
jobs:
  - {name: exchange, kind: shift, by: 4, size: 40MB}
