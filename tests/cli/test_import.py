"""Cabling, switch configurations and workloads, from small files in each format."""
import json
import unittest

from support import WeftTest

DUMP = """\
Switch 41 "S-01" # "MF0;leaf1:MQM8700/U1" enhanced port 0 lid 1 lmc 0
[1] "H-11"[1](11) # "node10 mlx5_0" lid 5 4xHDR
[2] "H-12"[1](12) # "node2 mlx5_0" lid 6 4xHDR s=4 w=2
[7] "S-01"[8] # "MF0;leaf1:MQM8700/U1" lid 1 4xHDR
[8] "S-01"[7] # "MF0;leaf1:MQM8700/U1" lid 1 4xHDR
[21] "S-02"[1] # "MF0;big:MCS8500/L01/U1" lid 2 4xHDR
[22] "S-02"[2] # "MF0;big:MCS8500/L01/U1" lid 2 4xHDR
[23] "S-02"[3] # "MF0;big:MCS8500/L01/U1" lid 2 4xHDR
[24] "S-02"[4] # "MF0;big:MCS8500/L01/U1" lid 2 1xHDR
[41] "H-19"[1](19) # "Mellanox Technologies Aggregation Node" lid 9 4xHDR

Switch\t41 "S-02"\t# "MF0;big:MCS8500/L01/U1" base port 0 lid 2 lmc 0
[1]\t"S-01"[21]\t# "MF0;leaf1:MQM8700/U1" lid 1 4xHDR
[5]\t"H-13"[1](13)\t# "localhost HCA-1" lid 7 4xHDR
[6]\t"H-14"[1](14)\t# "localhost HCA-1" lid 8 4xHDR

Ca 1 "H-11" # "node10 mlx5_0"
[1](11) "S-01"[1] # lid 5 lmc 0 "MF0;leaf1:MQM8700/U1" lid 1 4xHDR
"""
DOT = """\
strict graph lab {
  node [function="leaf"] "a" "b"
  node [function="host"] "s1" "s2" "spare"
  "top" [function="spine"]
  "box" [function="oob-switch"]
  "s1":"eth1" -- "a":"swp1"; "s2":"eth1" -- "b":"swp1"
  "a":"swp9" -- "top":"swp1"; "a":"swp10" -- "top":"swp2"; "top":"swp1" -- "a":"swp9"
  "b":"swp9" -- "top":"swp3" /* a comment */
  "s1":"eth0" -- "box":"swp1"; "a":"eth0" -- "b":"swp48"
}
"""
LAB = """\
name: lab
topology:
  defaults: {kind: nokia_srlinux}
  nodes:
    one:
    two: {kind: linux, image: "frrouting/frr:v8"}
    c1: {kind: linux}
    c2: {kind: linux}
  links:
    - endpoints: ["one:e1-1", "two:eth1"]
    - endpoints: ["c1:eth1", "one:e1-2"]
    - type: veth
      endpoints: [{node: c2, interface: eth1}, {node: two, interface: eth2}]
    - endpoints: ["one:e1-9", "host:tap"]
"""
SIMAI = """\
7 2 2 1 8 A100
4 5 6
0 4 2400Gbps 0.000025ms 0
1 4 2400Gbps 0.000025ms 0
2 5 2400Gbps 0.000025ms 0
3 5 2400Gbps 0.000025ms 0
0 6 100Gbps 0.001ms 0
1 6 100Gbps 0.001ms 0
2 6 100Gbps 0.001ms 0
3 6 100Gbps 0.002ms 0.001
"""
NV_SET = """\
# nv set qos roce mode lossy
nv set system message pre-login 'It'"'"'s a banner:
nv set qos roce mode lossy
'
cumulus@a:~$ nv set qos roce enable on
nv set interface swp1,3-4 link speed 100G mtu 9216
nv set interface swp2 link breakout 2x lanes-per-port 1
nv set interface swp5 link state down
nv set interface swp1,3-4,swp2s0-1 qos congestion-control profile tuned
nv set interface swp1 qos pfc-watchdog state enable
nv set qos congestion-control tuned traffic-class 3 min-threshold 40000 max-threshold 200000
nv set qos congestion-control tuned traffic-class 3 probability 20
nv set qos pfc-watchdog robustness 9
nv unset qos pfc-watchdog
nv config apply
"""
NV_YAML = """\
- header: {version: Cumulus Linux 5.16.0}
- set:
    qos:
      roce: {state: enabled}
      congestion-control:
        tuned:
          traffic-class:
            '3': {min-threshold: '40000', max-threshold: 200000, probability: 20}
    interface:
      swp1,3-4: {link: {speed: 100G}}
      swp1: {qos: {pfc-watchdog: {state: enable}}}
      swp2: {link: {breakout: {2x: {lanes-per-port: '1'}}}}
      swp5: {link: {state: {down: {}}}}
      ? swp1,3-4,sw    p2s0-1
      : qos: {congestion-control: {profile: tuned}}
"""
PORTS = {"PORT": {f"Ethernet{4 * i}": {"speed": "100000", "mtu": "9100", "admin_status": "up"}
                  for i in range(3)} | {"Ethernet12": {"speed": "100000"}},
         "CABLE_LENGTH": {"L": {"Ethernet0": "300m", "Ethernet4": "5m", "Ethernet8": "5m"}}}
ALL = "Ethernet0,Ethernet4,Ethernet8"
QOS = {"PORT_QOS_MAP": {"global": {}, ALL: {"pfc_enable": "3,4", "dscp_to_tc_map": "M"}},
       "DSCP_TO_TC_MAP": {"M": {"3": "3", "26": "1"}},
       "QUEUE": {f"{ALL}|3-4": {"wred_profile": "[WRED_PROFILE|W]", "scheduler": "S"}},
       "SCHEDULER": {"S": {"type": "DWRR", "weight": "15"}},
       "WRED_PROFILE": {"W": {"ecn": "ecn_all", "green_min_threshold": "1000",
                              "green_max_threshold": "9000", "red_min_threshold": "5"}},
       "PFC_WD": {"GLOBAL": {"POLL_INTERVAL": "100"}, "Ethernet0": {"detection_time": "400"}}}


def buffers(**lossless):
    return {"BUFFER_POOL": {"ingress_lossless_pool": {"type": "ingress", "size": "9000000"}},
            "BUFFER_PROFILE": {"P": {"dynamic_th": "-2", **lossless}},
            "BUFFER_PG": {f"{ALL}|3-4": {"profile": "P"}}}


class ImportTest(WeftTest):
    def imported(self, *contents, flags=(), exits=(0,)):
        """Leaves what it prints in `self.done` and s.yaml, and gives the checked scenario."""
        files = [self.write(f"f{index}", text if isinstance(text, str) else json.dumps(text))
                 for index, text in enumerate(contents)]
        self.done = self.weft("import", *files, *flags, exits=exits)
        if self.done.returncode:
            return None
        self.write("s.yaml", self.done.stdout)
        checked = json.loads(self.weft("check", "s.yaml", "--json").stdout)
        self.size = tuple(checked["fabric"][key] for key in ("hosts", "switches", "links"))
        return checked["scenario"]

    def refusal(self, *contents):
        self.imported(*contents, exits=(2,))
        return self.done.stderr

    def assert_carries_traffic(self):
        run = self.results("s.yaml", "--set", "jobs=[{kind: alltoall, size: 64KiB}]")
        self.assertTrue(run["completed"])


class Cabling(ImportTest):
    def test_ibnetdiscover(self):
        scenario = self.imported(DUMP)
        self.assertEqual(self.size, (4, 2, 8))
        self.assertEqual(scenario["platform"], "infiniband-ar")
        topology = scenario["topology"]
        self.assertEqual(topology["hosts"], ["H-13", "H-14", "node2/mlx5_0", "node10/mlx5_0"])
        self.assertEqual(topology["link"]["rate"], "200Gbps")
        slow, = topology["overrides"]
        self.assertEqual((slow["link"], slow["rate"]), (["big/L01", "leaf1"], "50Gbps"))
        self.assertIn("leaf1:24 to big/L01:4 at 50Gbps", self.done.stderr)
        self.assertIn("may be partial", self.done.stderr)
        self.assert_carries_traffic()
        self.assertEqual(self.imported("\ufeffA title\r\n" + DUMP.replace("\n", "\r\n")), scenario)

    def test_servers_with_equally_many_adapters_get_nvlink(self):
        ports = [f'[{i + 1}] "H-{i}"[1] # "n{i % 2} HCA-{i // 2}" lid 1 4xEDR' for i in range(4)]
        scenario = self.imported("\n".join(['Switch 36 "S-1" # "sw"', *ports]))
        self.assertEqual(scenario["topology"]["hosts"],
                         ["n0/HCA-0", "n0/HCA-1", "n1/HCA-0", "n1/HCA-1"])
        self.assertEqual(scenario["topology"]["gpus_per_server"], 2)

    def test_dot_keeps_parallel_cables_and_drops_management(self):
        self.imported(DOT)
        self.assertEqual(self.size, (2, 3, 5))
        self.assertIn("Left out as management: box", self.done.stdout)
        self.assertIn("no data cable: spare", self.done.stdout)
        self.assert_carries_traffic()

    def test_a_plan_of_switches_gets_hosts(self):
        self.imported("graph G { leaf1:swp1 -- spine1:swp1; leaf2:swp1 -- spine1:swp2 }")
        self.assertEqual(self.size, (2, 3, 4))
        self.assert_carries_traffic()

    def test_air(self):
        def link(*ends):
            return [dict(zip(("node", "interface"), end.split(":"))) for end in ends]
        systems = {"x": "cumulus-vx-5", "y": "ubuntu", "z": "ubuntu", "oob-1": "cumulus-vx-5"}
        self.imported({"content": {
            "nodes": {name: {"os": system} for name, system in systems.items()},
            "links": [link("x:swp1", "y:eth1"), link("x:swp2", "y:eth2"), link("z:eth1", "x:swp3"),
                      link("x:swp9", "oob-1:swp1"), link("z:eth0") + ["outbound"]]}})
        self.assertEqual(self.size, (2, 1, 3))
        self.assert_carries_traffic()

    def test_containerlab(self):
        self.imported(LAB)
        self.assertEqual(self.size, (2, 2, 3))
        self.assert_carries_traffic()

    def test_simai(self):
        scenario = self.imported(SIMAI)
        self.assertEqual(self.size, (4, 1, 4))
        topology = scenario["topology"]
        self.assertEqual((topology["gpus_per_server"], topology["nvlink"]["rate"]), (2, "2.4Tbps"))
        self.assertEqual(topology["overrides"][0]["delay"], "2us")
        self.assertEqual(scenario["faults"][0]["probability"], 0.001)

    def test_two_plans_merge_and_a_conflict_is_named(self):
        self.imported(DOT, 'graph { "s3":"eth1" -- "b":"swp1"; "s1":"eth1" -- "a":"swp1" }')
        self.assertEqual(self.size, (3, 3, 6))
        self.assertRegex(self.done.stderr, "b:swp1 is cabled to s2:eth1 at .*f0, but to s3:eth1")

    def test_damage_is_refused_at_its_line(self):
        self.assertIn("f0:3: a port's line", self.refusal(DUMP[:DUMP.index('H-12') + 2]))
        self.assertIn("f0:2: this is not valid DOT", self.refusal("graph G {\n a -- -- b\n}"))
        self.assertRegex(self.refusal(LAB.replace('"c1:', '"cl:')), 'f0:11: no node is called "cl"')
        self.assertIn("f0:1: it declares 8 links", self.refusal(SIMAI[:SIMAI.index("3 6 1")]))
        self.assertIn("f0:2: this is not valid JSON", self.refusal('{"PORT":\n {,}}'))
        self.assertIn("f0:1: PORT must hold keys", self.refusal({"PORT": [1]}))
        self.assertIn("two fabrics", self.refusal(DOT, DUMP))
        self.assertIn("does not apply", self.refusal(DUMP, NV_SET))
        self.assertIn("weft run", self.refusal("topology: {kind: star, hosts: 2}"))


class Configuration(ImportTest):
    def test_both_spellings_of_nvue_give_one_scenario(self):
        scenario = self.imported(NV_SET)
        self.assertEqual(self.size, (5, 1, 5))
        self.assertEqual(scenario["topology"]["link"]["rate"], "100Gbps")
        switch = scenario["switch"]
        self.assertEqual([switch["ecn"][key] for key in ("min", "max", "probability")],
                         [40_000, 200_000, 0.2])
        self.assertEqual(switch["flow_control"]["watchdog"], "300ms")
        self.assertEqual(switch["classes"]["3"], {"weight": 50})
        self.assertEqual(switch["classes"]["6"], {"lossless": False, "strict": True, "ecn": "none"})
        self.assertEqual(self.imported(NV_YAML), scenario)
        self.assertIn("f0:14: spaces stand inside port names", self.done.stderr)

    def test_a_lossy_switch_becomes_an_override_and_drops(self):
        def config(name, mode):
            return f"nv set system hostname {name}\nnv set qos roce mode {mode}\n"
        scenario = self.imported(DOT, config("a", "lossless"), config("top", "lossless"),
                                 config("b", "lossy") + "nv set interface swp1 link speed 10G\n"
                                 "nv set interface swp9 link speed 400G\n",
                                 "nv set interface swp1 link speed 400G")
        override, = scenario["switch"]["overrides"]
        self.assertEqual((override["switches"], override["flow_control"]), ("b", "none"))
        self.assertRegex(self.done.stderr, "priority 3 is lossless on a, top but not on b")
        self.assertRegex(self.done.stderr, "speed of swp1 is 400G at .*f4:1 but 10G at .*f3:3")
        for sender, receiver, drops in ("s1", "s2", True), ("s2", "s1", False):
            run = self.results("s.yaml", "--set", "switch.buffer.size=100KB", "--set", "until=1ms",
                               "--set", f"jobs=[{{kind: incast, hosts: {sender}, to: {receiver}, "
                               "size: 500KB}]", exits=(0, 3))
            self.assertEqual(run["counters"]["drops"] > 0, drops)

    def test_ports_shape_the_cabling(self):
        scenario = self.imported(DOT, "nv set system hostname a\nnv set qos roce\n"
                                 "nv set interface swp10 link state down\n"
                                 "nv set interface swp1 link mtu 1500\n")
        self.assertEqual((self.size, scenario["nic"]["mtu"]), ((2, 3, 4), 1024))
        self.assertIn("shut down, and so left out: a:swp10", self.done.stderr)

    def test_adaptive_routing_warns_of_nics_that_cannot_reorder(self):
        config = ("nv set qos roce\nnv set router adaptive-routing state enabled\n"
                  "nv set interface swp1-2 router adaptive-routing enable on\n")
        self.assertEqual(self.imported(config)["switch"]["routing"]["kind"], "adaptive")
        self.assertIn("needs NICs that can reorder", self.done.stderr)
        self.imported(config, flags=("--set", "nic.model=connectx-7"))
        self.assertIn("the NICs cannot reorder", self.done.stderr)
        self.imported(DOT, flags=("--set", "switch.routing=adaptive"))
        self.assertIn("NICs that cannot reorder them (s1, s2)", self.done.stderr)

    def test_nvue_counts_xon_down_from_xoff(self):
        switch = self.imported("nv set qos roce\nnv set qos pfc default-global xoff-threshold 20000"
                               " xon-threshold 1000 port-buffer 25000")["switch"]
        self.assertEqual((switch["flow_control"]["xoff"], switch["flow_control"]["xon"]),
                         (20_000, 19_000))
        self.assertIn("PFC headroom of 5KB can drop", self.done.stderr)
        self.assertIn("before ECN starts", self.done.stderr)

    def test_sonic_parts_equal_the_whole(self):
        parts = PORTS, QOS, buffers(xoff="90000")
        scenario = self.imported(*parts)
        self.assertEqual(self.size, (3, 1, 3))
        self.assertEqual(scenario["topology"]["overrides"][0]["length"], "300m")
        switch = scenario["switch"]
        self.assertEqual([switch["ecn"][key] for key in ("min", "max", "probability")],
                         [1000, 9000, 1])
        self.assertEqual((switch["buffer"]["size"], switch["buffer"]["alpha"]), (9_000_000, 0.25))
        self.assertEqual(switch["classes"]["3-4"], {"weight": 15, "headroom": 90_000})
        self.assertEqual(switch["flow_control"]["watchdog"], "400ms")
        self.assertIn("DSCP 26", self.done.stderr)
        self.assertNotIn("headroom", self.done.stderr)
        self.assert_carries_traffic()
        self.assertEqual(self.imported(parts[0] | parts[1] | parts[2]), scenario)

    def test_sonic_headroom_warnings(self):
        self.imported(PORTS, QOS, buffers())
        self.assertIn("priority 3 is lossless but has no headroom", self.done.stderr)
        self.imported(PORTS, QOS, buffers(xoff="30000"))
        self.assertIn("round trip of the cable on Ethernet0,", self.done.stderr)

    def test_sonic_neighbours_give_the_cabling(self):
        def switch(name, **peers):
            return {"DEVICE_METADATA": {"localhost": {"hostname": name}}, "DEVICE_NEIGHBOR": {
                port: dict(zip(("name", "port"), peer.split(":"))) for port, peer in peers.items()}}
        self.imported(switch("t1", Ethernet0="s1:eth0", Ethernet4="t2:Ethernet4"),
                      switch("t2", Ethernet0="s2:eth0", Ethernet4="t1:etp2"))
        self.assertEqual(self.size, (2, 2, 3))
        self.assert_carries_traffic()


class Workloads(ImportTest):
    def test_a_cdf_becomes_a_poisson_job_and_its_unit_is_said(self):
        job, = self.imported("1 1 0\n1 1 0.5\n3 1 1\n")["jobs"]
        self.assertEqual((job["kind"], job["sizes_unit"]), ("poisson", 1460))
        self.assertIn("packets of 1460B", self.done.stderr)
        job, = self.imported("size,share\n1000,0\n90000,100\n", DOT)["jobs"]
        self.assertEqual((job["sizes_unit"], self.size[0]), (1, 2))
        self.assertTrue(self.results("s.yaml")["completed"])

    def test_goal_gets_a_fabric(self):
        self.imported("num_ranks 3\nrank 0 {\nl1: send 800b to 2 tag 0\n}\nrank 1 {\n}\n"
                      "rank 2 {\nl1: recv 800b from 0 tag 0\n}\n")
        self.assertEqual(self.results("s.yaml")["jobs"]["f0"]["bytes"], 800)

    def test_simai_gets_servers(self):
        scenario = self.imported(
            "HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: 8 ep: 1 pp: 1 all_gpus: 24\n"
            "1\nlayer -1 1000 ALLREDUCE 65536 1 NONE 0 1 ALLREDUCE 65536 1\n")
        self.assertEqual((scenario["topology"]["kind"], self.size[0]), ("rail", 24))
        self.assertTrue(self.results("s.yaml")["completed"])

    def test_chakra_files_make_one_job(self):
        def field(number, payload):
            return bytes([number << 3 | 2, len(payload)]) + payload
        attributes = [field(10, field(1, name) + bytes([9 << 3, value]))
                      for name, value in ((b"comm_type", 0), (b"comm_size", 100))]
        messages = field(1, b"0.0.4"), field(2, b"sum") + bytes([3 << 3, 7]) + b"".join(attributes)
        files = [self.write(f"run/sum.{rank}.et", b"".join(bytes([len(m)]) + m for m in messages))
                 for rank in range(2)]
        for paths in files, files[:1], ["run/"]:
            self.write("s.yaml", self.weft("import", *paths).stdout)
            job, = self.results("s.yaml")["jobs"].values()
            self.assertEqual(job["bytes"], 200)


class FlowFiles(WeftTest):
    def test_a_run_says_what_it_leaves_out_of_a_file(self):
        self.write("s.yaml", "topology: {kind: star, hosts: 2}\njobs: [{kind: trace, path: f}]\n")
        for text, remark in (
                ("1\n0 1 3 100 1000 0\n1 0 3 100 1000 0\n", "declares 1 flows"),
                ("Nodes 2\nConnections 1\nFailures 1\n0->1 start 0 size 1000\n"
                 "failure switch_type AGG switch_id 0 link_id 0\n", "failure lines are ignored")):
            self.write("f", text)
            self.assertIn(remark, self.weft("run", "s.yaml").stderr)


if __name__ == "__main__":
    unittest.main()
