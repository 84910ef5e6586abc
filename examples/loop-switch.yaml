# Spectrum-X's first loop: the switch picks a port for each packet. The rate control and the NICs
# are the same in both runs. With the loop off, flows collide on some uplinks while others idle,
# and the senders can only slow down. loop-switch-remote.yaml goes on to a damaged fabric.
#
#   weft run examples/loop-switch.yaml
#   weft run examples/loop-switch.yaml --set switch.routing=ecmp
name: loop-switch
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
jobs:
  - {name: exchange, kind: shift, by: 8, size: 20MB}
