# Congestion control by a plug-in, on an 8:1 incast. The queue follows the target. Without the
# timer's increases the windows never recover from the first cuts.
#
#   g++ -std=c++20 -O2 -shared -fPIC -I src examples/plugins/path-delay.cpp -o build/path-delay.so
#   weft run examples/plugins/path-delay.yaml
#   weft run examples/plugins/path-delay.yaml --set nic.cc.target=30us
#   weft run examples/plugins/path-delay.yaml --set nic.cc.period=1s
name: path-delay
plugins: [../../build/path-delay.so]
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 8, uplink: {rate: 3200Gbps}}
nic:
  cc: {kind: path-delay, target: 3us}
jobs:
  - {name: gather, kind: incast, hosts: 0-7, to: 8, size: 10MB}
