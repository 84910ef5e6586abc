# Seconds of traffic run as flows, and two milliseconds of them also as packets.
# Save the run with --out, and `weft diagnose` reads the counters of that stretch.
#   weft run examples/zoom.yaml
name: zoom
engine: flow
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
jobs:
  - {name: copy, kind: shift, by: 8, size: 100GB}
zoom: {at: 1s, for: 2ms}
