"""The flow engine: against arithmetic, against the packet engine, and as users meet it."""
import json
import unittest

from support import ROOT, WeftTest

MIB = 2**20
FABRIC = {"kind": "leaf-spine", "leaves": 4, "spines": 4, "hosts_per_leaf": 4}
RAIL = {"kind": "rail", "servers": 4, "servers_per_leaf": 2, "spines": 2}
CROSSING = [leaf * 4 + place for place in range(4) for leaf in range(4)]


def job(kind, **keys):
    return {"name": "job", "kind": kind} | keys


class EngineTest(WeftTest):
    def scenario(self, *jobs, **keys):
        return self.write("in.yaml", json.dumps(
            {"platform": "spectrum-x", "topology": FABRIC, "jobs": jobs} | keys))

    def both(self, *jobs, exits=(0,), **keys):
        path = self.scenario(*jobs, **keys)
        return [self.results(path, "--set", f"engine={engine}", exits=exits)
                for engine in ("packet", "flow")]

    def assert_agree(self, share, *jobs, **keys):
        packets, flows = self.both(*jobs, **keys)
        one, other = packets["jobs"]["job"], flows["jobs"]["job"]
        self.assertAlmostEqual(other["time_us"] / one["time_us"], 1, delta=share)
        self.assertAlmostEqual(other["bytes"] / one["bytes"], 1, delta=0.001)
        self.assertGreaterEqual(other["time_us"], other["ideal_us"])
        return packets, flows


class Agreement(EngineTest):
    def test_an_incast_takes_as_long_as_its_receivers_link_needs(self):
        path = self.scenario(job("incast", hosts="1-8", to=0, size="10GB"), engine="flow",
                             platform="infiniband")
        self.assertAlmostEqual(self.results(path)["jobs"]["job"]["time_us"],
                               8 * 1e10 * 4122 / 4096 / 50e3, delta=1600)

    def test_every_kind_of_job(self):
        sizes = {"size": 16 * MIB}
        for topology in FABRIC, RAIL:
            for work in (*(job(kind, **sizes) for kind in ("allgather", "reducescatter", "alltoall",
                                                           "broadcast", "sendrecv", "permutation")),
                         *(job("allreduce", algorithm=name, **sizes)
                           for name in ("ring", "tree", "halving-doubling")),
                         job("allreduce", qps=2, **sizes), job("training", tp=4, pp=2),
                         job("poisson", load=0.2, duration="2ms", size="1MiB")):
                with self.subTest(topology=topology["kind"], job=work):
                    packets, flows = self.assert_agree(0.1, work, topology=topology)
                    self.assertAlmostEqual(
                        flows["counters"]["data_packets"] / packets["counters"]["data_packets"], 1,
                        delta=0.01)
                    self.assertEqual(flows["jobs"]["job"]["flows"], packets["jobs"]["job"]["flows"])

    def test_connections_take_the_same_links(self):
        for platform, topology, work in (
                ("roce-ecmp", {"kind": "fat-tree", "k": 4}, job("permutation", size="2MiB", qps=2)),
                ("infiniband", FABRIC | {"planes": 2}, job("alltoall", size="8MiB")),
                ("roce-ecmp", RAIL, job("allreduce", size="32MiB", qps=2, algorithm="ring")),
                ("mrc", FABRIC | {"planes": 2}, job("shift", by=4, size="16MiB"))):
            with self.subTest(platform=platform, job=work):
                path = self.scenario(work, platform=platform, topology=topology)
                sent = []
                for engine in "packet", "flow":
                    self.weft("run", path, "--set", f"engine={engine}", "--out", "out")
                    sent.append([int(row["tx_bytes"]) for row in self.rows("out/ports.csv")])
                worst = max(abs(one - other) for one, other in zip(*sent))
                self.assertLess(worst, (0.1 if platform == "mrc" else 0.02) * max(sent[0]))

    def test_a_sample_finds_the_victim_of_pauses(self):
        victim = job("flows", flows=[{"src": 3, "dst": 5, "size": "100MB"}], start="1ms")
        incast = {"kind": "incast", "hosts": "0-2", "to": 4, "size": "200MB"}
        _, flows = self.assert_agree(0.15, victim, incast, platform="infiniband", topology={
            "kind": "leaf-spine", "leaves": 2, "spines": 1, "hosts_per_leaf": 4,
            "uplink": {"rate": "1600Gbps"}})
        self.assertGreater(flows["jobs"]["job"]["time_us"], 2.5 * flows["jobs"]["job"]["ideal_us"])
        self.assertGreater(flows["engine"]["sampled_packets"], 0)

    def test_faults(self):
        ring = job("allreduce", hosts=CROSSING, size="32MiB", iterations=3, compute="500us")
        own = {"link": ["host3", "leaf0"]}
        for platform in "spectrum-x", "mrc", "infiniband-ar":
            for fault in ({"kind": "link-slow", "factor": 0.5} | own,
                          {"kind": "host-slow", "host": 3, "factor": 0.5},
                          {"kind": "link-down", "for": "12ms"} | own):
                with self.subTest(platform=platform, fault=fault):
                    packets, flows = self.assert_agree(0.1, ring, platform=platform,
                                                       faults=[fault | {"at": "1ms"}])
                    self.assertEqual(flows["jobs"]["job"]["straggler"]["host"], "host3")
                    if "for" in fault:
                        one, other = (run["faults"]["link-down"] for run in (packets, flows))
                        self.assertAlmostEqual(other["recovery_us"], one["recovery_us"], delta=1500)
                        self.assertIsNone(other["lost_packets"])

    def test_a_connection_gives_up_as_late(self):
        runs = self.both(job("allreduce", size="8MiB"), platform="roce-ecmp", exits=(3,),
                         faults=[{"kind": "link-down", "link": ["host3", "leaf0"], "at": "50us"}])
        packets, flows = (run["jobs"]["job"] for run in runs)
        self.assertAlmostEqual(flows["time_us"] / packets["time_us"], 1, delta=0.001)
        self.assertIn("[host3, leaf0] is down", flows["reason"])

    def test_a_collective_with_its_nvlink_to_itself_takes_what_its_messages_would(self):
        path = self.scenario(job("allreduce", size="4MiB", iterations=3),
                             topology={"kind": "rail", "servers": 1, "spines": 0})
        whole, by_message = (self.results(path, "--set", f"verify={verify}")["jobs"]["job"]
                             for verify in ("false", "true"))
        self.assertAlmostEqual(whole["time_us"] / by_message["time_us"], 1, delta=0.02)
        self.assertEqual((whole["bytes"], whole["flows"]),
                         (by_message["bytes"], by_message["flows"]))


class Choice(EngineTest):
    LARGE = job("shift", by=4, size="100GB")

    def engine_of(self, *jobs, **keys):
        done = self.weft("check", self.scenario(*jobs, **keys), "--json")
        return json.loads(done.stdout)["estimate"]["engine"]

    def test_auto_follows_the_size_and_the_needs(self):
        probes = [{"queue": ["leaf0", "spine0"]}]
        self.assertEqual(self.engine_of(job("shift", by=4, size="1GB")), "packet")
        self.assertEqual(self.engine_of(self.LARGE), "flow")
        self.assertEqual(self.engine_of(self.LARGE, probes=probes), "packet")
        self.assertEqual(self.engine_of(self.LARGE, probes=probes, zoom={"at": "1s"}), "flow")

    def test_flow_refuses_what_needs_packets(self):
        path = self.scenario(job("shift", by=4, size="1MB"), engine="flow")
        for command, reason in ((["run", path, "--set", "verify=true"], "verify"),
                                (["run", path, "--trace", "job"], "--trace"),
                                (["live", path], "live run")):
            self.assertIn(reason, self.weft(*command, exits=(2,)).stderr)

    def test_what_flows_cannot_know_is_null(self):
        results = self.results(self.scenario(self.LARGE), "--out", "out")
        self.assertEqual(results["counters"]["data_packets"], 16 * -(-10**11 // 4096))
        self.assertIsNone(results["counters"]["drops"])
        self.assertIsNone(results["jobs"]["job"]["packet_latency_us"]["p99"])
        self.assertEqual({row["drops"] for row in self.rows("out/ports.csv")}, {""})
        self.assertIn("Cannot tell", self.weft("diagnose", "out").stdout)
        self.assertIn("flow, with a margin of", self.weft("run", "out/scenario.yaml").stdout)

    def test_compare_uses_one_engine_and_calls_ties(self):
        done = self.weft("compare", self.scenario(self.LARGE), "--json",
                         "--vary", "jobs.job.size=10GB,10.1GB,100GB")
        runs = json.loads(done.stdout)["runs"]
        self.assertEqual([run["results"]["engine"]["kind"] for run in runs], ["flow"] * 3)
        self.assertEqual([run["tied"] for run in runs], [False, True, False])

    def test_an_all_to_all_of_many_lists_some_connections_and_counts_all(self):
        path = self.scenario(job("alltoall", size="1GiB"), topology={"kind": "fat-tree", "k": 16})
        result = self.results(path)["jobs"]["job"]
        self.assertEqual(result["bytes"], 1024 * 1023 * MIB)
        self.assertLessEqual(result["flows"], 500_000)

    def test_extrapolation_works_on_flows(self):
        path = self.scenario(job("allreduce", size="1GB", iterations=500), engine="flow")
        full, quick = self.results(path), self.results(path, "--extrapolate")
        self.assertGreater(quick["extrapolation"]["extrapolated_iterations"], 400)
        for key in "time_us", "ideal_us":
            self.assertAlmostEqual(quick["jobs"]["job"][key] / full["jobs"]["job"][key], 1,
                                   delta=0.002)


class Zoom(EngineTest):
    def causes(self, **keys):
        path = self.scenario(job("shift", by=4, size="100GB"), platform="roce-ecmp", **keys)
        results = self.results(path, "--out", "out")
        findings = json.loads(self.weft("diagnose", "out", "--json").stdout)["findings"]
        return results, [finding["cause"] for finding in findings]

    def test_loads_alone_show_a_collision(self):
        self.assertEqual(self.causes()[1][:1], ["hash-collision"])

    def test_it_records_its_stretch_as_packets_and_changes_no_time(self):
        plain, _ = self.causes()
        zoomed, causes = self.causes(zoom={"at": "1s"}, probes=[{"queue": ["leaf0", "spine0"]}])
        self.assertEqual(causes[:1], ["hash-collision"])
        self.assertEqual(zoomed["jobs"], plain["jobs"])
        self.assertGreater(zoomed["zoom"]["counters"]["ecn_marks"], 0)
        times = [float(row["time_us"]) for row in self.rows("out/telemetry/ports.csv")]
        self.assertEqual((min(times), max(times)), (1e6, 1.002e6))

    def test_a_stretch_in_which_nothing_moves_or_past_the_end(self):
        for at in "1ms", "1h":
            path = self.scenario(job("allreduce", size="1MB", compute="1s"), engine="flow",
                                 zoom={"at": at})
            zoom = self.results(path, "--out", "out")["zoom"]
            self.assertEqual(zoom["counters"]["data_packets"], 0)

    def test_the_example(self):
        results = self.results(ROOT / "examples/zoom.yaml", "--out", "out")
        self.assertEqual(results["engine"]["kind"], "flow")
        self.assertGreater(results["zoom"]["counters"]["pfc_pauses"]
                           + results["zoom"]["counters"]["ecn_marks"], 0)


if __name__ == "__main__":
    unittest.main()
