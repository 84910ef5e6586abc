# A GOAL schedule of sends, receives and computation. Rank 1 computes for 300 us on the critical
# path, so a host of half the speed there costs at least that much again:
#
#   weft run examples/schedule.yaml
#   weft run examples/schedule.yaml --set 'faults=[{kind: host-slow, host: 1, factor: 0.5}]'
name: schedule
topology: {kind: star, hosts: 3}
jobs:
  - {name: workers, kind: trace, path: schedule.goal}
