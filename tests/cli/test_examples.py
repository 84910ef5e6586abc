"""Runs the commands in each example's comment, and checks what the comment claims."""
import unittest

from support import ROOT, WeftTest


def first_job(results):
    return next(iter(results["jobs"].values()))


def ratio(results, name=None):
    job = results["jobs"][name] if name else first_job(results)
    return job["time_us"] / job["ideal_us"]


def moved_flows(results):
    """The first spine of each of leaf0's flows that later took another."""
    spines = {}
    for step in sorted(results["trace"], key=lambda step: step["time_us"]):
        if step["node"] == "leaf0" and step["peer"].startswith("spine"):
            spines.setdefault((step["src"], step["qp"]), []).append(step["peer"])
    return [path[0] for path in spines.values() if path[0] != path[-1]]


class Examples(WeftTest):
    def test_every_example_has_a_test(self):
        tests = "".join(path.read_text() for path in (ROOT / "tests/cli").glob("test_*.py"))
        for path in (ROOT / "examples").glob("*.yaml"):
            self.assertTrue(f"def test_{path.stem.replace('-', '_')}(" in tests, path)

    def test_allreduce(self):
        ecmp, adaptive = self.runs()
        self.assertGreater(ratio(ecmp), 2)
        self.assertLess(ratio(adaptive), 1.1)

    def test_mice(self):
        mice, = self.runs()
        self.assertLess(ratio(mice), 1.02)
        self.assertLess(first_job(mice)["fct_us"]["p99"], 20)

    def test_elephants(self):
        ecmp, more_queue_pairs, adaptive = self.runs()
        self.assertGreater(first_job(ecmp)["fct_us"]["max"], 3 * first_job(ecmp)["fct_us"]["min"])
        self.assertLess(ratio(more_queue_pairs), ratio(ecmp))
        self.assertLess(ratio(adaptive), 1.05)

    def test_victim_collision(self):
        ecmp, adaptive = self.runs()
        self.assertGreater(ratio(ecmp), 1.9)
        self.assertLess(ratio(adaptive), 1.05)

    def test_victim_pause(self):
        ecmp, adaptive, dcqcn, own_priority = map(ratio, self.runs())
        self.assertGreater(min(ecmp, adaptive), 5)
        self.assertLess(dcqcn, ecmp / 2)
        self.assertLess(own_priority, 1.05)

    def test_zoom(self):
        results = self.runs()[0]
        self.assertEqual(results["engine"]["kind"], "flow")
        self.assertGreater(results["zoom"]["counters"]["data_packets"], 0)

    def test_four_packets(self):
        results, = self.runs()
        trace = results["trace"]
        self.assertEqual(len({step["node"] for step in trace if "spine" in step["node"]}), 4)
        placed = [step for step in trace if step["event"] == "placed"]
        self.assertEqual([step["offset"] for step in placed], [0, 4096, 8192, 12288])
        self.assertNotEqual([step["order"] for step in placed], [0, 1, 2, 3])
        self.assertEqual(results["integrity"], {"checked_bytes": 16384, "corrupt_bytes": 0})

    def test_incast(self):
        pfc, dcqcn = self.runs()
        self.assertLess(ratio(pfc), 1.01)
        self.assertGreater(pfc["counters"]["pfc_pauses"], 0)
        self.assertEqual(dcqcn["counters"]["pfc_pauses"], 0)

    def test_burst(self):
        shallow, deep = self.runs()
        self.assertGreater(shallow["counters"]["drops"], 0)
        self.assertEqual(deep["counters"]["drops"], 0)
        self.assertGreater(first_job(deep)["packet_latency_us"]["max"], 4000)

    def test_loop_switch(self):
        adaptive, ecmp = map(ratio, self.runs())
        self.assertLess(adaptive, 1.05)
        self.assertGreater(ecmp, 2)

    def test_loop_switch_remote(self):
        blind, weighted, neighbours = self.runs()
        self.assertGreater(ratio(blind), 2)
        self.assertEqual(blind["counters"]["drops"], 0)
        self.assertLess(max(ratio(weighted), ratio(neighbours)), 1.1)

    def test_loop_sender(self):
        none, dcqcn, *by_telemetry = self.runs()
        self.assertGreater(ratio(none, "victim"), 5)
        self.assertGreater(min(run["counters"]["pfc_pauses"] for run in (none, dcqcn)), 0)
        self.assertGreater(ratio(dcqcn, "gather"), 1.1)
        for run in by_telemetry:
            self.assertEqual(run["counters"]["pfc_pauses"], 0)
            self.assertLess(max(ratio(run, "gather"), ratio(run, "victim")), 1.06)
            self.assertLess(run["jobs"]["gather"]["packet_latency_us"]["p50"], 20)

    def test_loop_planes(self):
        adaptive, round_robin, hashed = map(ratio, self.runs())  # the ideal has all four planes
        self.assertLess(adaptive, 1.15 * 4 / 2.25)
        self.assertGreater(round_robin, 0.95 * 4 / 0.75)
        self.assertGreater(hashed, 0.95 * 4)

    def test_resilient_hashing(self):
        plain, *resilient = map(moved_flows, self.runs())
        self.assertGreater(len(plain), 24)
        self.assertGreater(len(set(plain)), 1)
        self.assertEqual([set(moved) for moved in resilient], [{"spine0"}] * 2)

    def test_mixed_fleet(self):
        flowlets, hashed, sprayed = self.runs()
        for run in (flowlets, hashed):
            self.assertEqual(run["counters"]["retransmits"], 0)
            self.assertEqual(run["jobs"]["old"]["reorder_distance"]["max"], 0)
            self.assertGreater(run["jobs"]["new"]["reorder_distance"]["max"], 0)
            self.assertLess(ratio(run, "new"), 1.05)
        self.assertLess(ratio(flowlets, "old"), 0.9 * ratio(hashed, "old"))
        self.assertGreater(sprayed["counters"]["retransmits"], 0)
        self.assertGreater(ratio(sprayed, "old"), 2 * ratio(hashed, "old"))

    def test_buffer_pooling(self):
        static, dynamic, rate = self.runs()
        for run in (static, dynamic):
            self.assertGreater(run["counters"]["retransmits"], 0)  # UDP never resends
        self.assertGreater(rate["counters"]["drops"], 0)
        self.assertEqual(rate["counters"]["retransmits"], 0)
        self.assertLess(ratio(rate, "burst"), 1.01)

    def test_tenants(self):
        spectrum_x, ecmp = self.runs()
        self.assertLess(ratio(spectrum_x, "train"), 1.1)
        self.assertGreater(ratio(ecmp, "train"), 2)
        self.assertEqual({name: tenant["jobs"] for name, tenant in ecmp["tenants"].items()},
                         {"quiet": ["train"], "noisy": ["noise"]})
        refused = self.weft("run", ROOT / "examples/tenants.yaml", "--set", "jobs.train.hosts=0-1",
                            exits=(2,))
        self.assertRegex(refused.stderr, '"quiet".*"noisy"')

    def test_shared_fabric(self):
        apart, together = self.runs()
        self.assertGreater(apart["counters"]["drops"], 0)
        self.assertEqual(apart["counters"]["retransmits"], 0)
        self.assertEqual(together["counters"]["drops"], 0)
        self.assertGreater(together["counters"]["pfc_pauses"], 0)
        self.assertGreater(ratio(together, "roce"), 2 * ratio(apart, "roce"))

    def test_failure(self):
        slow, fast = (run["faults"]["cable"] for run in self.runs())
        self.assertGreater(slow["lost_packets"], fast["lost_packets"])
        self.assert_between(slow["bypass_us"], 1000, 3010)
        self.assert_between(slow["recovery_us"], 3000, 4500)
        self.assert_between(fast["bypass_us"], 80, 110)
        self.assert_between(fast["recovery_us"], 1000, 1500)

    def test_platforms(self):
        roce, spectrum_x, flowlet, mrc, uet, static, manager, in_switch, tcp = map(
            ratio, self.runs())
        self.assertLess(max(spectrum_x, mrc, uet, in_switch), 1.05)
        self.assertGreater(min(roce, flowlet, static, manager, tcp), 1.8)

    def test_black_hole(self):
        mrc, roce = self.runs(exits=(0, 3))
        self.assertTrue(mrc["completed"])
        self.assertGreater(mrc["faults"]["hole"]["lost_packets"], 0)
        self.assertLess(mrc["faults"]["hole"]["bypass_us"], 100)
        self.assertLess(ratio(mrc), 1.1)
        self.assertFalse(roce["completed"])
        self.assertIn("retries are spent", first_job(roce)["reason"])

    def test_infiniband_reaction(self):
        manager, *in_switch = self.runs()
        times = first_job(manager)["iterations_us"]
        slow = [time for time in times if time > 1.8 * times[-1]]
        self.assert_between(sum(slow), 5000, 6500)
        self.assertGreater(manager["counters"]["table_updates"], 0)
        reordering = first_job(manager)["reorder_distance"]["p99"]
        self.assertGreater(reordering, 0)
        for job in map(first_job, in_switch):
            self.assertLess(job["iterations_us"][0], 1.1 * times[-1])
            self.assertGreater(job["reorder_distance"]["p99"], 2 * reordering)

    def test_infiniband_failure(self):
        manager, in_switch, slow, fast = (run["faults"]["cable"] for run in self.runs())
        self.assert_between(manager["recovery_us"], 7000, 7200)  # timeouts of 1, 2 and 4 ms
        self.assertGreater(slow["bypass_us"], 10000)
        for fault in (in_switch, fast):
            self.assertLess(fault["bypass_us"], 1010)
            self.assertLess(fault["recovery_us"], 2000)
            self.assertLess(fault["lost_packets"], manager["lost_packets"])

    def test_deadlock(self):
        minhop, dfsssp, pfc, watchdog = self.runs(exits=(0, 3))
        for run, kind in ((minhop, "credit"), (pfc, "PFC")):
            self.assertFalse(run["completed"])
            self.assertRegex(first_job(run)["reason"],
                             f"{kind} deadlock.*s0 -> s1 -> s2 -> s3 -> s4 -> s0")
        self.assertTrue(dfsssp["completed"] and watchdog["completed"])
        self.assertEqual(dfsssp["counters"]["drops"], 0)
        self.assertGreater(watchdog["counters"]["pfc_storms"], 0)
        self.assertGreater(watchdog["counters"]["drops"], 0)
        self.assertGreater(ratio(watchdog), 10 * ratio(dfsssp))


if __name__ == "__main__":
    unittest.main()
