# A ring all-reduce over 10,000 GPUs: all 19,998 steps, and 200 million packets. One host's link
# runs at half its rate for 200 us. Every GPU waits for the one before it, so the delay travels
# round the ring and all the others end late. The summary names the rank and the link.
#
# It takes some minutes. The second command is the same with 200 ranks, and the third has no fault.
#
#   weft run examples/ring-10000.yaml
#   weft run examples/ring-10000.yaml --set jobs.train.hosts=0-199 --set jobs.train.size=800KiB
#   weft run examples/ring-10000.yaml --set jobs.train.hosts=0-199 --set jobs.train.size=800KiB --set faults=[]
name: ring-10000
platform: spectrum-x
# A step is one packet here. On links this slow and short it keeps them nearly as busy as the
# megabytes of a real step keep 400G links.
topology: {kind: leaf-spine, leaves: 157, spines: 64, hosts_per_leaf: 64, link: {rate: 25Gbps, delay: 500ns}}
jobs:
  - {name: train, kind: allreduce, hosts: 0-9999, size: 40000KiB}
faults:
  - {kind: link-slow, link: [host77, leaf1], factor: 0.5, at: 500us, for: 200us}
