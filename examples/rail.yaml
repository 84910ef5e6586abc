# Four servers of eight GPUs. NIC k of every server is on leaf k, and one thin spine joins the rails.
#
# With PXN, a message crosses NVLink to the GPU on its destination's rail, so the all-to-all never
# touches the spine. Without it, seven in eight of the messages between servers do:
#
#   weft run examples/rail.yaml
#   weft run examples/rail.yaml --set jobs.experts.nccl.pxn=false
name: rail
platform: spectrum-x
topology:
  kind: rail
  servers: 4
  gpus_per_server: 8
  spines: 1
  link: {rate: 400Gbps, delay: 1us}
  nvlink: {rate: 2960Gbps}
jobs:
  - {name: experts, kind: alltoall, size: 8MiB}
