# htsim_roce's network. peers.py writes the traffic file and sets its path.
name: bench-roce
topology: {kind: fat-tree, k: 16, link: {rate: 400Gbps, delay: 1us}}
switch: {latency: 0, flow_control: {kind: pfc, xoff: 61440, xon: 49152}}
nic: {latency: 0, header: 64, ack_every: 1, cc: none}
jobs:
  - {name: permutation, kind: trace, path: permutation-1024.cm}
