# Seconds of traffic run as flows, and two milliseconds of them also as packets.
#   weft run examples/zoom.yaml --out out && weft diagnose out
name: zoom
engine: flow
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
jobs:
  - {name: copy, kind: shift, by: 8, size: 100GB}
zoom: {at: 1s, for: 2ms}
