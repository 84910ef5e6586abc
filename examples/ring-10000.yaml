# A ring all-reduce over 10,000 GPUs: all 19,998 steps, and 200 million packets, in a few minutes.
# One host's link runs at half its rate for 200 us. Every GPU waits for the one before it, so the
# delay travels round the ring and reaches them all. The summary names the rank and the link.
#
# A step is one packet here, so the ring has slack and the job loses under a microsecond. With steps
# that fill the links it loses most of the 100 us that the link did: the second command shows that
# on 100 ranks, and the third is the same without the fault.
#
#   weft run examples/ring-10000.yaml
#   weft run examples/ring-10000.yaml --set jobs.train.hosts=0-99 --set jobs.train.size=50MiB
#   weft run examples/ring-10000.yaml --set jobs.train.hosts=0-99 --set jobs.train.size=50MiB --set faults=[]
name: ring-10000
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 157, spines: 64, hosts_per_leaf: 64}
jobs:
  - {name: train, kind: allreduce, hosts: 0-9999, size: 40000KiB}
faults:
  - {kind: link-slow, link: [host77, leaf1], factor: 0.5, at: 500us, for: 200us}
