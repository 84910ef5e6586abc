# Old and new NICs on one fabric. BlueField-3 places packets in any order, so its traffic is
# sprayed. ConnectX-7 cannot, so its flows keep their order: by a hash, which repeats the same
# collisions in every iteration, or by flowlets, which move in the pauses. Spraying everything makes
# it resend.
#
#   weft run examples/mixed-fleet.yaml
#   weft run examples/mixed-fleet.yaml --set switch.routing.others=hash
#   weft run examples/mixed-fleet.yaml --set switch.routing.eligible=all
name: mixed-fleet
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 8, hosts_per_leaf: 8}
switch:
  routing: {others: {kind: flowlet, gap: 50us}}
nic:
  model: bluefield-3
  overrides:
    - {hosts: [0-3, 8-11], model: connectx-7}
jobs:
  - {name: old, kind: shift, hosts: [0-3, 8-11], by: 4, size: 4MB, iterations: 8, compute: 100us}
  - {name: new, kind: shift, hosts: [4-7, 12-15], by: 4, size: 4MB, iterations: 8, compute: 100us}
