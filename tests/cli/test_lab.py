"""weft lab: every test passes on the built-in fabric, and fails on some other."""
import json
import unittest

from support import WeftTest

SMALL = """\
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 4, link: {rate: 100Gbps}}
switch: {convergence: 1ms}
"""


class Lab(WeftTest):
    def lab(self, *args, fabric=SMALL, exits=(0,)):
        own = ["--fabric", self.write("fabric.yaml", fabric)] if fabric else []
        document = json.loads(self.weft("lab", *args, *own, "--json", exits=exits).stdout)
        self.hosts = document["hosts"]
        return {test["name"]: test for test in document["tests"]}

    def assert_fails(self, name, missed, *assignments):
        """It passes on the small fabric, and misses that limit once the fabric is changed."""
        self.assertTrue(self.lab(name)[name]["passed"])
        flags = [word for assignment in assignments for word in ("--set", assignment)]
        test = self.lab(name, *flags, exits=(1,))[name]
        self.assertIs(test["passed"], False)
        self.assertIn((missed, False), [(one["measured"], one["passed"]) for one in test["checks"]])
        return test["measured"]

    def test_a_bad_leaf_is_tested_wherever_it_is(self):
        fabric = SMALL.replace("leaves: 2", "leaves: 12")
        self.lab("path-imbalance", fabric=fabric)
        self.assertNotIn([20, 21, 22, 23], self.hosts)
        fault = "faults: [{kind: link-slow, link: [host21, leaf5], factor: 0.25}]"
        self.lab("path-imbalance", fabric=fabric + fault, exits=(1,))
        self.assertIn([20, 21, 22, 23], self.hosts)

    def test_the_built_in_fabric_passes_all_eight(self):
        tests = self.lab("--out", "out", fabric=None)
        self.assertEqual([test["passed"] for test in tests.values()], [True] * 8)
        page = (self.folder / "out/report.html").read_text()
        for name, test in tests.items():
            self.assertTrue(test["checks"] and test["criterion"] and test["procedure"], name)
            self.assertIn(name, page)
        self.assertGreater(tests["reordering"]["measured"]["out_of_order"], 0)
        self.assertGreater(tests["failures"]["measured"]["plane_lost_packets"], 0)
        optic = tests["fail-slow"]["measured"]
        self.assertAlmostEqual(optic["corrected_ber"] / 1e-4, 1, delta=0.05)
        self.assertGreater(optic["retransmits"], 0)

    def test_path_imbalance_fails_under_ecmp(self):
        measured = self.assert_fails("path-imbalance", "imbalance", "platform=roce-ecmp")
        self.assertLess(measured["efficiency"], 0.55)

    def test_reordering_fails_when_go_back_n_is_sprayed(self):
        measured = self.assert_fails("reordering", "needless_resends", "nic.transport=go-back-n",
                                     "switch.routing.eligible=all")
        self.assertEqual(measured["corrupt_bytes"], 0)

    def test_incast_fails_without_congestion_control(self):
        self.assert_fails("incast", "median_latency_us", "nic.cc=none")

    def test_microbursts_fail_in_a_small_lossy_buffer(self):
        self.assert_fails("microbursts", "drops", "switch.flow_control=none",
                          "switch.buffer.size=60KB")

    def test_fail_slow_fails_where_the_other_links_cannot_take_over(self):
        self.assert_fails("fail-slow", "restored", "platform=infiniband")

    def test_collectives_fail_over_a_slow_link(self):
        self.assert_fails("collectives", "allreduce_efficiency",
                          "faults=[{kind: link-slow, link: [host1, leaf0], factor: 0.5}]")

    def test_failures_fail_when_routes_converge_slowly(self):
        self.assert_fails("failures", "link_recovery_us", "switch.convergence=1s")

    def test_transports_fail_for_spectrum_x_alone_when_routes_converge_slowly(self):
        measured = self.assert_fails("transports", "spectrum_x_recovery_us",
                                     "switch.convergence=1s")
        self.assertLess(measured["mrc_recovery_us"], 1000)

    def test_recovery_counts_a_stall_without_lost_data(self):
        test = self.lab("failures", exits=(1,), fabric="platform: spectrum-x\ntopology: "
                        "{kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8}")["failures"]
        measured = test["measured"]
        self.assertGreater(measured["link_recovery_us"], 0.9 * measured["link_delay_us"])

    def test_traffic_that_stalls_fails_with_its_reason(self):
        test = self.lab("failures", "--set", "platform=roce-ecmp", "--set", "nic.retries=0",
                        "--set", "switch.convergence=1min", exits=(1,))["failures"]
        self.assertIn("did not finish with a link down", test["reason"])

    def test_what_cannot_apply_is_skipped(self):
        tests = self.lab(fabric="{platform: spectrum-x, topology: {kind: star, hosts: 2}}")
        skipped = [name for name, test in tests.items() if test["passed"] is None]
        self.assertEqual(skipped, ["path-imbalance", "reordering", "incast", "microbursts",
                                   "failures"])
        self.assertIn("on one leaf", tests["failures"]["reason"])
        old = self.lab("transports", "--set", "nic.model=connectx-7")["transports"]
        self.assertIn("cannot place packets out of order", old["reason"])

    def test_throughput_is_judged_by_what_the_cabling_allows(self):
        for topology in ["{kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 8}",
                         "{kind: fat-tree, k: 4, link: {delay: 20us}}",
                         "{kind: rail, servers: 8, gpus_per_server: 2, servers_per_leaf: 4, "
                         "spines: 4}",
                         "{kind: custom, hosts: ['a: 1', b], links: [['a: 1', 'x #'], [b, y], "
                         "['x #', y], ['x #', y]]}"]:
            with self.subTest(topology):
                test = self.lab("path-imbalance", "reordering", "--set", "topology.link.rate=100G",
                                fabric=f"platform: spectrum-x\ntopology: {topology}")
                self.assert_between(test["path-imbalance"]["measured"]["efficiency"], 0.8, 1.01)

    def test_a_large_fabric_lends_a_few_leaves_of_one_tenant(self):
        self.lab("path-imbalance", "--set", "topology.leaves=256",
                 fabric=SMALL + "tenants: {red: 0-511, blue: 512-1023}\n"
                 "jobs: [{kind: trace, path: absent.cm}]")
        self.assertEqual([group[0] for group in self.hosts], [0, 168, 336, 508])

    def test_bad_input_is_named(self):
        self.write("one.yaml", "topology: {kind: star, hosts: 1}")
        for args, message in [(["incats"], 'did you mean "incast"'),
                              (["one.yaml"], "give a scenario with --fabric"),
                              (["--fabric", "one.yaml"], "one.yaml:1: the lab needs two hosts")]:
            self.assertIn(message, self.weft("lab", *args, exits=(2,)).stderr)


if __name__ == "__main__":
    unittest.main()
