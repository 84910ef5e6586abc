# The victim that no routing helps. Seven hosts overload another, and PFC pauses spread back over
# the spines, holding up a flow to an idle host. Adaptive routing spreads the overload, and so the
# pauses, over every path. Congestion control eases it, and another priority frees it.
#
#   weft run examples/victim-pause.yaml
#   weft run examples/victim-pause.yaml --set switch.routing=adaptive --set nic.transport=ddp
#   weft run examples/victim-pause.yaml --set nic.cc=dcqcn
#   weft run examples/victim-pause.yaml --set jobs.victim.priority=4
name: victim-pause
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 8, uplink: {rate: 1600Gbps}}
switch: {buffer: {size: 16MB, alpha: 0.25}}
nic: {cc: none}
jobs:
  - {name: victim, kind: flows, start: 500us, flows: [{src: 7, dst: 9, size: 20MB}]}
  - {name: incast, kind: incast, background: true, hosts: 0-6, to: 8, size: 1GB}
