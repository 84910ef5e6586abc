# A misconfigured DCQCN, priced and tuned back. The switches mark from 2 KB of queue, less than one
# packet, so any two packets that meet slow their senders, and the links then idle. `compare` puts
# a price on that against the Cumulus Linux defaults. `tune` is not told what is wrong: it searches,
# and prints its settings for the switches and the NICs.
#
#   weft compare examples/bad-dcqcn.yaml
#   weft tune examples/bad-dcqcn.yaml
name: bad-dcqcn
topology: {kind: star, hosts: 5}
switch:
  ecn: {min: 2KB, max: 8KB, probability: 1}
cost: {gpus: 10000, gpu_hour: 10}
jobs:
  - {name: gather, kind: incast, to: 4, size: 8MB, iterations: 3, compute: 5ms}
variants:
  as deployed: {}
  default thresholds: {switch.ecn.min: 150KB, switch.ecn.max: 1.5MB}
