# Two tenants share the leaves and spines, each in a VRF of its own, with results of its own. Under
# ECMP the noisy tenant's flows collide with the other's all-reduce. Spectrum-X keeps it close to
# its ideal time. A job with hosts of both tenants is refused.
#
#   weft run examples/tenants.yaml
#   weft run examples/tenants.yaml --set platform=roce-ecmp
name: tenants
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
tenants:
  quiet: 0-31/8
  noisy: [1-7, 9-15, 17-23, 25-31]
jobs:
  - {name: train, kind: allreduce, hosts: 0-31/8, size: 32MiB}
  - {name: noise, kind: shift, hosts: [1-7, 9-15, 17-23, 25-31], by: 7, size: 50MB}
