# The victim that adaptive routing helps. Every flow here has a receiver of its own, and the four
# uplinks have room for all. The victim is slow only because ECMP hashes it onto an uplink that
# another flow uses. Compare victim-pause.yaml.
#
#   weft run examples/victim-collision.yaml
#   weft run examples/victim-collision.yaml --set switch.routing=adaptive --set nic.transport=ddp
name: victim-collision
topology: {kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 4}
nic: {cc: none}
jobs:
  - {name: victim, kind: flows, start: 100us, flows: [{src: 3, dst: 7, size: 20MB}]}
  - name: others
    kind: flows
    background: true
    flows: [{src: 0, dst: 4, size: 1GB}, {src: 1, dst: 5, size: 1GB}, {src: 2, dst: 6, size: 1GB}]
