# Four packets over four spines. The uplinks are slower than the host, so each packet finds the
# ones before it busy and takes a new one. The cables differ, so they arrive out of order, and the
# receiver places each where it belongs. Under go-back-n it would drop the early ones.
#
#   weft run examples/four-packets.yaml --trace message
name: four-packets
verify: true
topology:
  kind: leaf-spine
  leaves: 2
  spines: 4
  hosts_per_leaf: 1
  uplink: {rate: 100Gbps}
  overrides:
    - {link: [leaf0, spine0], length: 400m}
    - {link: [leaf0, spine1], length: 50m}
    - {link: [leaf0, spine2], length: 250m}
    - {link: [leaf0, spine3], length: 150m}
switch:
  routing: {kind: adaptive, grades: [], refresh: 0}  # exact queue depths, read for every packet
nic: {transport: ddp}
jobs:
  - {name: message, kind: flows, flows: [{src: 0, dst: 1, size: 16KiB}]}
