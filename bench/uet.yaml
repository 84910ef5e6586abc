# htsim_uec's network. peers.py writes the traffic file and sets its path.
name: bench-uet
platform: uet
topology: {kind: fat-tree, k: 16, link: {rate: 400Gbps, delay: 1us}}
switch: {latency: 0}
nic: {latency: 0}
jobs:
  - {name: permutation, kind: trace, path: permutation-1024.cm}
