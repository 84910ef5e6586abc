# Saved by weft in format 1, with every default filled in.
name: infiniband-sm
seed: 1
platform: infiniband-sm
barrier: 1us
verify: false
topology: {kind: star, hosts: 3, link: {rate: 400Gbps, delay: 1us}, planes: 1}
switch:
  latency: 200ns
  buffer: {kind: dynamic, size: 160MB, alpha: 1}
  routing:
    kind: subnet-manager
    engine: dfsssp
    reaction: 5ms
    rebalance: 1ms
    busy: 0.9
  convergence: 100ms
  in_band_telemetry: true
  flow_control: {kind: credit, buffer: 128KiB, spray_lanes: true}
  ecn: none
  trimming: false
  trim_at: auto
  trim_to: 64B
nic:
  transport: {kind: ddp, window: 1024, send_window: auto}
  cc: none
  plane_balancing: {kind: adaptive, probe_timeout: 900us, probes_to_fail: 3}
  mtu: 4KiB
  header: 26B
  latency: 500ns
  ack_every: 16
  timeout: auto
  retries: 7
jobs:
  - kind: permutation
    size: 100KB
    name: permutation
    start: 0ns
    iterations: 1
    compute: 0ns
    priority: 0
    background: false
    qps: 1
