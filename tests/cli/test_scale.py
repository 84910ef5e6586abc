"""What helps with large runs: the estimate, and the ring in small."""
import json
import re
import subprocess
import unittest

from support import ROOT, WEFT, WeftTest

UNCONTROLLED = {"cc": "none", "mtu": 1024}


def tree(leaves, spines, hosts, **more):
    return dict(kind="leaf-spine", leaves=leaves, spines=spines, hosts_per_leaf=hosts, **more)


def servers(count):
    return dict(kind="rail", servers=count, gpus_per_server=8, spines=2)


def scenario(platform, topology, kind, around=(), **job):
    return dict(around, platform=platform, topology=topology, jobs=[dict(job, kind=kind)])


class Scale(WeftTest):
    def test_ring_10000(self):
        small = ["--set", "jobs.train.hosts=0-199", "--set", "jobs.train.size=12800KiB"]
        path = ROOT / "examples/ring-10000.yaml"
        slowed = self.results(path, *small)["jobs"]["train"]
        healthy = self.results(path, *small, "--set", "faults=[]")["jobs"]["train"]
        # The link loses 100 us, of which the ring's waits between steps make up for most.
        self.assert_between(slowed["time_us"] - healthy["time_us"], 20, 100)
        self.assertIsNone(healthy["straggler"])
        self.assertIn(slowed["straggler"]["host"], ("host76", "host77"))
        self.assertEqual(set(slowed["straggler"]["link"]), {"host77", "leaf1"})

    def test_check_estimates_the_packets(self):
        path = ROOT / "examples/ring-10000.yaml"
        estimate = json.loads(self.weft("check", path, "--json").stdout)["estimate"]
        self.assertAlmostEqual(estimate["packets"] / (10_000 * 19_998 * 16), 1, places=3)
        self.assertRegex(self.weft("check", path).stdout, "about 3,(199|200) million packets")


class Estimate(WeftTest):
    def estimate(self, keys):
        self.write("s.yaml", json.dumps(keys))
        return json.loads(self.weft("check", "s.yaml", "--json").stdout)["estimate"]

    def assert_packets(self, keys, exits=(0,)):
        expected = self.estimate(keys)["packets"]
        sent = self.results("s.yaml", exits=exits)["counters"]["data_packets"]
        self.assertAlmostEqual(expected, sent, delta=0.2 * sent, msg=keys)

    def peak_bytes(self, *flags):
        """By `time`, as a child's peak would otherwise count this process's memory too."""
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", WEFT, "run", "s.yaml", "--quiet",
                        "--threads", "1", *flags], cwd=self.folder, stdout=subprocess.DEVNULL,
                       check=True)
        return int((self.folder / "peak").read_text()) * 1024

    def test_packets_of_collectives_with_and_without_servers(self):
        jobs = [("allreduce", {"algorithm": name}) for name in ("ring", "tree", "halving-doubling")]
        jobs += [(kind, {"qps": 2}) for kind in ("allgather", "reducescatter", "alltoall",
                                                 "broadcast", "sendrecv")]
        for topology in servers(1), servers(3), tree(3, 2, 7):
            for kind, more in jobs:
                for size in "84KiB", "2688KiB":
                    self.assert_packets(scenario("spectrum-x", topology, kind, size=size, **more))

    def test_packets_of_other_jobs(self):
        for keys in (dict(tp=8, tp_size="16MiB"), dict(tp=4, pp=2, ep=2, sharded=True),
                     dict(tp=2, dp=6, ep=3, microbatches=2)):
            self.assert_packets(scenario("infiniband", servers(2), "training", dp_size="4MiB",
                                         **keys))
        self.assert_packets(scenario("mrc", servers(4), "shift", by=1, size="1MB", iterations=3))
        self.assert_packets(scenario("tcp", tree(2, 2, 4), "poisson", load=0.02, duration="1ms",
                                     size=4097))

    def test_packets_of_jobs_that_are_stopped(self):
        endless = scenario("spectrum-x", tree(2, 4, 4), "shift", by=4, size="1TB")
        self.assert_packets(endless | {"until": "1ms"}, exits=(3,))
        endless["jobs"][0]["background"] = True
        endless["jobs"].append(dict(kind="allreduce", size=8, hosts="0-1", compute="1ms"))
        self.assert_packets(endless)

    def test_memory(self):
        deep = dict(by=16, size="4MB")
        cases = {
            "small": scenario("spectrum-x", tree(2, 2, 2), "allreduce", size="1MB"),
            "lossless": scenario("roce-ecmp", tree(16, 2, 16), "shift", {"nic": UNCONTROLLED},
                                 **deep),
            "lossy": scenario("roce-ecmp", tree(16, 2, 16), "shift",
                              {"nic": UNCONTROLLED, "switch": {"flow_control": "none"}}, **deep),
            "credits": scenario("infiniband", tree(16, 2, 16), "shift", **deep),
            "incast": scenario("roce-ecmp", tree(8, 8, 16), "incast", {"nic": UNCONTROLLED}, to=0,
                               size="8MB"),
            "hashing": scenario("roce-ecmp", dict(kind="fat-tree", k=12), "permutation",
                                {"nic": UNCONTROLLED}, size="3MB"),
            "connections": scenario("mrc", tree(16, 16, 16), "alltoall", size="256KiB"),
            "planes": scenario("mrc", tree(8, 8, 16, planes=4), "alltoall", size="4MiB"),
            "long links": scenario("roce-ecmp", tree(8, 8, 8, link={"delay": "50us"}), "shift",
                                   {"nic": {"mtu": 1024}}, by=8, size="16MB"),
            "servers": scenario("spectrum-x", servers(16), "alltoall", size="4MiB"),
            "flows": scenario("roce-ecmp", tree(4, 4, 8), "poisson", load=0.5, duration="500us",
                              size="10KB")}
        for name, keys in cases.items():
            with self.subTest(name):
                expected = self.estimate(keys)["memory_bytes"]
                self.assert_between(self.peak_bytes() / expected, 0.5, 2)

    def test_memory_of_a_trace(self):
        steps = "".join(f"s{i}: send 1000b to @ tag 0\nr{i}: recv 1000b from @ tag 0\n"
                        f"s{i + 1} requires r{i}\n" for i in range(50_000)) + "s50000: calc 1\n"
        self.write("t.goal", "num_ranks 2\n" + "".join(
            f"rank {rank} {{\n{steps.replace('@', str(1 - rank))}}}\n" for rank in (0, 1)))
        expected = self.estimate(scenario("mrc", tree(2, 2, 1), "trace", path="t.goal"))
        self.assertEqual(expected["packets"], 100_000)
        self.assert_between(self.peak_bytes() / expected["memory_bytes"], 0.5, 2)

    def test_memory_of_telemetry(self):
        keys = scenario("spectrum-x", tree(16, 16, 16), "shift", by=16, size="64KB", iterations=20,
                        compute="100us")
        expected = self.estimate(keys | {"telemetry": {"interval": "2us"}})["memory_bytes"]
        self.assert_between(self.peak_bytes("--out", "out") / expected, 0.5, 2)
        self.estimate(scenario("spectrum-x", dict(kind="fat-tree", k=12), "permutation",
                               size="16MB"))
        stated = re.search(r"or (\d+) MB with --out", self.weft("check", "s.yaml").stdout)
        self.assert_between(self.peak_bytes("--out", "out") / 1e6 / int(stated[1]), 0.5, 2)


if __name__ == "__main__":
    unittest.main()
