# Eight hosts send to one, so no choice of path can help. PFC alone keeps the last link full and
# loses nothing, but fills the buffer and pauses the senders. DCQCN slows the senders instead, at
# the price of some idle time while their rates recover.
#
#   weft run examples/incast.yaml --set nic.cc=none
#   weft run examples/incast.yaml
name: incast
topology: {kind: star, hosts: 9}
switch: {buffer: {size: 32MB}}
jobs:
  - {name: gather, kind: incast, to: 8, size: 10MB}
