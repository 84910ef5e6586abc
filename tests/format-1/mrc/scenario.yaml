# Saved by weft in format 1, with every default filled in.
name: mrc
seed: 1
platform: mrc
barrier: 1us
verify: false
topology: {kind: star, hosts: 3, link: {rate: 400Gbps, delay: 1us}, planes: 1}
switch:
  latency: 600ns
  buffer: {kind: dynamic, size: 160MB, alpha: 1}
  routing: source
  convergence: 100ms
  in_band_telemetry: true
  flow_control: none
  ecn: {kind: red, min: auto, max: auto, probability: 1}
  trimming: true
  trim_at: auto
  trim_to: 64B
nic:
  transport:
    kind: mrc
    spray: states
    entropies: 256
    probe_period: 1ms
    probes_to_restore: 3
    psn_window: 1024
    sack_every: 16KiB
    loss_rtts: 2
    linear_retries: 7
  cc:
    kind: nscc
    target_delay: auto
    max_window: 1.5
    gamma: 0.8
    quick_adapt: true
  plane_balancing: {kind: adaptive, probe_timeout: 900us, probes_to_fail: 3}
  mtu: 4KiB
  header: 162B
  latency: 500ns
  ack_every: 16
  timeout: auto
  retries: 20
jobs:
  - kind: permutation
    size: 100KB
    name: permutation
    start: 0ns
    iterations: 1
    compute: 0ns
    priority: 3
    background: false
    qps: 1
