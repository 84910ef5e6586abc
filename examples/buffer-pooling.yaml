# Buffer pooling. Eight ports are congested for good when a burst arrives for a ninth. An equal part
# of the pool is too small for it, and so is what the eight leave free under a dynamic threshold.
# Shares by measured rate give most to the port that is offered most, and the burst loses nothing.
#
#   weft run examples/buffer-pooling.yaml --set switch.buffer=static
#   weft run examples/buffer-pooling.yaml --set switch.buffer=dynamic
#   weft run examples/buffer-pooling.yaml
name: buffer-pooling
topology: {kind: star, hosts: 33}
switch: {buffer: {kind: rate, size: 160MB}, flow_control: none}
nic: {cc: none}
jobs:
  - {name: burst, kind: incast, hosts: 24-31, to: 32, size: 3MB, start: 500us, transport: ddp}
  - name: congestion
    kind: flows
    background: true
    transport: udp
    flows:
      - {src: 0, dst: 16, size: 1GB}
      - {src: 1, dst: 16, size: 1GB}
      - {src: 2, dst: 17, size: 1GB}
      - {src: 3, dst: 17, size: 1GB}
      - {src: 4, dst: 18, size: 1GB}
      - {src: 5, dst: 18, size: 1GB}
      - {src: 6, dst: 19, size: 1GB}
      - {src: 7, dst: 19, size: 1GB}
      - {src: 8, dst: 20, size: 1GB}
      - {src: 9, dst: 20, size: 1GB}
      - {src: 10, dst: 21, size: 1GB}
      - {src: 11, dst: 21, size: 1GB}
      - {src: 12, dst: 22, size: 1GB}
      - {src: 13, dst: 22, size: 1GB}
      - {src: 14, dst: 23, size: 1GB}
      - {src: 15, dst: 23, size: 1GB}
