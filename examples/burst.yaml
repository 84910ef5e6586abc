# A burst into a shallow and a deep buffer, without flow control. 24 senders offer 240 MB at once.
# One queue may take half of Tomahawk 5's 166 MB, and the rest is dropped and resent. A deep buffer
# takes it all, and its packets wait for milliseconds instead.
#
#   weft run examples/burst.yaml
#   weft run examples/burst.yaml --set switch.model=deep-buffer
name: burst
topology: {kind: star, hosts: 25}
switch: {model: tomahawk-5, flow_control: none}
nic: {cc: none}
jobs:
  - {name: burst, kind: incast, to: 24, size: 10MB}
