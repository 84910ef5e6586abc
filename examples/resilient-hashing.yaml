# Resilient hashing. One of leaf0's eight uplinks fails while 64 flows cross them. A plain hash now
# divides by seven, so most flows change path. With buckets, only the flows of the lost uplink move.
# The trace shows each packet's spine.
#
#   weft run examples/resilient-hashing.yaml --trace flows
#   weft run examples/resilient-hashing.yaml --trace flows --set 'switch.routing={resilient: true, buckets: 512}'
#   weft run examples/resilient-hashing.yaml --trace flows --set 'switch.routing={resilient: true, buckets: 1024}'
name: resilient-hashing
topology: {kind: leaf-spine, leaves: 2, spines: 8, hosts_per_leaf: 8}
switch: {routing: ecmp, convergence: 10us}
faults:
  - {name: uplink, kind: link-down, link: [leaf0, spine0], at: 150us}
jobs:
  # One packet on each connection before the fault, and one after it.
  - {name: flows, kind: shift, by: 8, size: 32KiB, qps: 8, iterations: 2, compute: 100us}
