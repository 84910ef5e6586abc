# Saved by weft in format 1, with every default filled in.
name: ethernet
seed: 1
platform: spectrum-x
barrier: 1us
verify: false
topology:
  kind: leaf-spine
  leaves: 2
  spines: 2
  hosts_per_leaf: 2
  parallel: 1
  link: {rate: 200Gbps, length: 30m}
  planes: 2
switch:
  latency: 600ns
  buffer: {kind: dynamic, size: 160MB, alpha: 1}
  routing:
    kind: adaptive
    grades: [19.2KB, 192KB, 1.92MB]
    refresh: 100ns
    weighted: true
    neighbours: false
    report_period: 500ns
    eligible: reordering
    others: hash
    resilient: false
    buckets: 64
  convergence: 20us
  in_band_telemetry: true
  flow_control: {kind: pfc, headroom: auto, watchdog: off, watchdog_restore: 200ms}
  ecn: {kind: red, min: 150KB, max: 1.5MB, probability: 1}
  classes: {0: {lossless: false, weight: 2}}
  trimming: false
  trim_at: auto
  trim_to: 64B
  overrides: [{switches: "*spine*", model: spectrum-4}]
nic:
  transport: {kind: ddp, window: 1024, send_window: auto}
  cc:
    kind: spectrum-x
    target_delay: 4us
    max_increase: 1.25
    additive_step: 1KiB
    cnp_gap: 4us
  plane_balancing: {kind: adaptive, probe_timeout: 900us, probes_to_fail: 3}
  mtu: 4KiB
  header: 82B
  latency: 500ns
  ack_every: 16
  timeout: auto
  retries: 7
  overrides: [{hosts: 3, model: connectx-7}]
tenants: {red: 0-3}
jobs:
  - kind: allreduce
    size: 1MiB
    channels: 1
    algorithm: ring
    name: train
    start: 0ns
    iterations: 2
    compute: 5us
    priority: 3
    background: false
    qps: 1
  - kind: incast
    size: 100KB
    to: 0
    name: copy
    start: 0ns
    after: train
    iterations: 1
    compute: 0ns
    priority: 0
    background: false
    qps: 1
    transport: tcp
faults:
  - kind: link-slow
    link: [p0-leaf0, p0-spine1]
    factor: 0.5
    one_way: false
    name: link-slow
    at: 5us
    for: 20us
