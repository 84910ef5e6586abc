# Two steps of a small transformer on 32 GPUs: tensor parallelism within each server, two pipeline
# stages and four replicas.
#
# With overlap, each layer's gradients are reduced while the backward pass goes on, and only the
# last layer's are exposed. Without it, the step waits for all of them:
#
#   weft run examples/training.yaml
#   weft run examples/training.yaml --set jobs.train.overlap=false
name: training
platform: spectrum-x
topology: {kind: rail, servers: 8, gpus_per_server: 4, servers_per_leaf: 4, spines: 4}
jobs:
  - name: train
    kind: training
    iterations: 2
    tp: 4
    pp: 2
    dp: 4
    layers: 4          # in each stage
    microbatches: 4
    forward: 100us     # one layer on one microbatch; the backward pass takes twice as long
    tp_size: 256KiB
    pp_size: 256KiB
    dp_size: 8MiB
