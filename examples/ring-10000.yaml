# A ring all-reduce over 10,000 GPUs: all 19,998 steps, and 3.2 billion packets. It takes about 15
# minutes on two cores. One host's link runs at half its rate for 200 us. Every GPU waits for the one
# before it, so the delay travels round the ring and stalls them all. The summary names the rank and
# the link.
#
# The second command has the same steps on 200 ranks, and takes a moment. The third is that without
# the fault.
#
#   weft run examples/ring-10000.yaml
#   weft run examples/ring-10000.yaml --set jobs.train.hosts=0-199 --set jobs.train.size=12800KiB
#   weft run examples/ring-10000.yaml --set jobs.train.hosts=0-199 --set jobs.train.size=12800KiB --set faults=[]
name: ring-10000
engine: packet
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 157, spines: 64, hosts_per_leaf: 64, link: {rate: 100Gbps}}
jobs:
  - {name: train, kind: allreduce, hosts: 0-9999, size: 625MiB}
faults:
  - {kind: link-slow, link: [host77, leaf1], factor: 0.5, at: 500us, for: 200us}
