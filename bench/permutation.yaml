# scale.py sets the size of the fabric and of the flows.
platform: spectrum-x
topology: {kind: fat-tree, k: 16, link: {rate: 400Gbps, delay: 1us}}
switch: {latency: 0}
nic: {latency: 0}
jobs:
  - {name: job, kind: permutation, size: 2MiB}
