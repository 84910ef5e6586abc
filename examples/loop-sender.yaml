# Spectrum-X's second loop: the sender's rate. Sixteen hosts send to one, which no routing can help.
# With the loop off the buffer fills, and pauses hold up a flow to an idle host. DCQCN cuts too
# late to avoid pauses, and then leaves the link idle. Telemetry from the switches needs no pauses,
# keeps the link full and drains the opening burst, whether they stamp their load or a fair rate.
#
#   weft run examples/loop-sender.yaml --set nic.cc=none
#   weft run examples/loop-sender.yaml --set nic.cc=dcqcn
#   weft run examples/loop-sender.yaml
#   weft run examples/loop-sender.yaml --set nic.cc=switch-rate
name: loop-sender
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 17, parallel: 5}
switch: {buffer: {size: 32MB}}
jobs:
  - {name: gather, kind: incast, hosts: 0-15, to: 17, size: 10MB}
  - {name: victim, kind: flows, start: 200us, flows: [{src: 16, dst: 18, size: 10MB}]}
