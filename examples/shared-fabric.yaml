# RoCE, TCP and UDP meet on one port, each in a class of its own. RoCE's class is lossless and has
# the largest weight. UDP does not slow down, so its class overflows, and it alone loses packets.
# Moved into RoCE's class, the same UDP stream is paused rather than dropped, and RoCE gives way.
#
#   weft run examples/shared-fabric.yaml
#   weft run examples/shared-fabric.yaml --set jobs.udp.priority=3
name: shared-fabric
platform: spectrum-x
topology: {kind: star, hosts: 4}
switch:
  buffer: {size: 32MB}
  classes:
    3: {lossless: true, weight: 6}
    1: {lossless: false, weight: 3, ecn: none}
    0: {lossless: false, weight: 1, ecn: none, alpha: 0.125}
jobs:
  - {name: roce, kind: flows, priority: 3, flows: [{src: 0, dst: 3, size: 60MB}]}
  - {name: tcp, kind: flows, priority: 1, transport: tcp, flows: [{src: 1, dst: 3, size: 30MB}]}
  - {name: udp, kind: flows, priority: 0, transport: udp, background: true, flows: [{src: 2, dst: 3, size: 1GB}]}
