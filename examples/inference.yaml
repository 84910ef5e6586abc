# Prefill hosts hand each request's KV cache to decode hosts on another leaf.
#
# ECMP hashes some of the connections onto the same uplink, and the requests behind them make the
# tail. Adaptive routing shortens it:
#
#   weft run examples/inference.yaml
#   weft run examples/inference.yaml --set platform=spectrum-x
name: inference
topology: {kind: leaf-spine, leaves: 2, spines: 8, hosts_per_leaf: 8}
jobs:
  - name: serve
    kind: inference
    prefill: 0-7
    decode: 8-15
    tp: 8              # hosts in an instance, each with an eighth of the cache
    size: 8MB          # the KV cache of one request
    rate: 20000        # requests a second
    requests: 50
