# A silent black hole. A link stays up but drops everything, so routing never learns of it. MRC's
# senders retire each entropy value that loses a packet, and have left the link within 100 us
# (`bypass_us`). A RoCE connection that is hashed onto it resends into it until its retries are
# spent, and the run ends with exit status 3.
#
#   weft run examples/black-hole.yaml
#   weft run examples/black-hole.yaml --set platform=roce-ecmp
name: black-hole
platform: mrc
topology: {kind: leaf-spine, leaves: 2, spines: 8, hosts_per_leaf: 4}
faults:
  - {name: hole, kind: loss, link: [leaf0, spine0], probability: 1, at: 100us}
jobs:
  - {name: exchange, kind: shift, by: 4, size: 20MB}
