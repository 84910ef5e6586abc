# A deadlock on a ring of five switches. Every flow goes two hops clockwise, so each link waits for
# room on the next. The run ends with exit status 3 and names the cycle. dfsssp prevents it by
# moving some routes to another virtual lane. PFC deadlocks as credits do. Its watchdog drops the
# stuck packets each time, so the job finishes, but many times later.
#
#   weft run examples/deadlock.yaml
#   weft run examples/deadlock.yaml --set switch.routing.engine=dfsssp
#   weft run examples/deadlock.yaml --set platform=roce-ecmp
#   weft run examples/deadlock.yaml --set platform=roce-ecmp --set switch.flow_control.watchdog=1ms
name: deadlock
platform: infiniband
topology:
  kind: custom
  links: [[s0, s1], [s1, s2], [s2, s3], [s3, s4], [s4, s0],
          [host0, s0], [host1, s1], [host2, s2], [host3, s3], [host4, s4]]
switch: {buffer: {size: 2MB}}  # a small pool, so that PFC pauses early
jobs:
  - {name: exchange, kind: shift, by: 2, size: 10MB, cc: none}
