# Many small flows: ECMP is fine. Thousands of hashes even out, and every uplink carries about the
# same. elephants.yaml sends as many bytes over the same fabric in a few large flows.
#
#   weft run examples/mice.yaml
name: mice
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
jobs:
  - {name: mice, kind: poisson, load: 0.4, duration: 1ms, size: 32KB}
