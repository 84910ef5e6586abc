# Routing by a plug-in. One choice is random spraying, which lets queues wander. A second choice
# keeps them short, as long as the readings are fresh.
#
#   g++ -std=c++20 -O2 -shared -fPIC -I src examples/plugins/two-choices.cpp -o build/two-choices.so
#   weft run examples/plugins/two-choices.yaml
#   weft run examples/plugins/two-choices.yaml --set switch.routing.choices=1
#   weft run examples/plugins/two-choices.yaml --set switch.routing.period=100us
name: two-choices
plugins: [../../build/two-choices.so]
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}
switch:
  routing: {kind: two-choices, choices: 2}
nic: {transport: ddp, cc: none}
jobs:
  - {name: exchange, kind: shift, by: 8, size: 20MB}
