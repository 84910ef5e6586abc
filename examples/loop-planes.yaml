# Spectrum-X's third loop: the NIC picks a plane for each packet. Of four planes, one runs at a
# quarter of its rate and another is lost, which leaves 2.25 planes' worth. Taking strict turns, the
# NIC holds every live plane to the pace of the slow one. Hashing gives a connection just one plane.
#
#   weft run examples/loop-planes.yaml
#   weft run examples/loop-planes.yaml --set nic.plane_balancing=round-robin
#   weft run examples/loop-planes.yaml --set nic.plane_balancing=hash
name: loop-planes
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 4, parallel: 4, planes: 4, link: {rate: 200Gbps}}
faults:
  - {name: slow, kind: link-slow, link: [p1-leaf0, p1-spine0], factor: 0.25}
  - {name: lost, kind: plane-down, plane: 3}
jobs:
  - {name: exchange, kind: shift, by: 4, size: 40MB}
