# A few large flows: the long tail. One flow from each host is too few for hashes to even out.
# Some have an uplink to themselves, others share one three ways, and the job waits for those.
# Compare mice.yaml.
#
#   weft run examples/elephants.yaml
#   weft run examples/elephants.yaml --set jobs.elephants.qps=16
#   weft run examples/elephants.yaml --set switch.routing=adaptive --set nic.transport=ddp
name: elephants
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
jobs:
  - {name: elephants, kind: shift, by: 8, size: 20MB}
