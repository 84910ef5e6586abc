# A ring all-reduce on 32 GPUs whose neighbours in the ring sit on different leaves.
#
# Each leaf sends 8 flows over 8 uplinks. ECMP hashes some of them onto the same one, and the ring
# runs at the pace of its slowest flow. Adaptive routing spreads every flow over all uplinks:
#
#   weft run examples/allreduce.yaml
#   weft run examples/allreduce.yaml --set switch.routing=adaptive --set nic.transport=ddp
name: allreduce
topology:
  kind: leaf-spine
  leaves: 4
  spines: 8
  hosts_per_leaf: 8
  link: {rate: 400Gbps, delay: 1us}
jobs:
  - name: train
    kind: allreduce
    hosts: [0-31/8, 1-31/8, 2-31/8, 3-31/8, 4-31/8, 5-31/8, 6-31/8, 7-31/8]
    size: 64MiB
