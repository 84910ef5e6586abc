# A buffer policy by a plug-in. Two UDP streams overload a port, and the cap bounds the wait of the
# packets that get through.
#
#   g++ -std=c++20 -O2 -shared -fPIC -I src examples/plugins/delay-cap.cpp -o build/delay-cap.so
#   weft run examples/plugins/delay-cap.yaml
#   weft run examples/plugins/delay-cap.yaml --set switch.buffer.delay=100us
name: delay-cap
plugins: [../../build/delay-cap.so]
topology: {kind: star, hosts: 3}
switch:
  buffer: {kind: delay-cap, delay: 20us}
  flow_control: none
nic: {transport: udp, cc: none}
jobs:
  - {name: streams, kind: incast, to: 2, size: 20MB}
