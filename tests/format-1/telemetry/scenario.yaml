# Saved by weft in format 1, with every default filled in.
name: telemetry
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
  link: {rate: 400Gbps, delay: 1us}
  planes: 1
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
  convergence: 100ms
  in_band_telemetry: true
  flow_control: {kind: pfc, headroom: auto, watchdog: off, watchdog_restore: 200ms}
  ecn: {kind: red, min: 150KB, max: 1.5MB, probability: 1}
  trimming: false
  trim_at: auto
  trim_to: 64B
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
  timeout: 50us
  retries: 7
jobs:
  - kind: allgather
    size: 1MiB
    channels: auto
    algorithm: ring
    name: allgather
    start: 0ns
    iterations: 2
    compute: 0ns
    priority: 3
    background: false
    qps: 1
faults:
  - kind: ber
    link: [host1, leaf0]
    ber: 0.002
    burst: 0
    one_way: false
    name: ber
    at: 30us
    for: 5us
  - kind: maintenance
    switch: spine1
    name: maintenance
    at: 40us
    for: 50us
drain: none
telemetry: {interval: auto, samples: 4}
