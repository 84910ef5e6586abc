"""Cases in which other simulators hang or mislead. The rest are in network/field_cases_test.cpp."""
import json
import os
import subprocess
import unittest

from support import WEFT, WeftTest
from test_diagnosis import DiagnosisTest
from test_traces import COLLECTIVE, COMPUTE, TraceTest, chakra, goal, node

PLATFORMS = ["roce-ecmp", "spectrum-x", "spectrum-x-flowlet", "mrc", "uet", "infiniband",
             "infiniband-sm", "infiniband-ar", "tcp"]
SERVERS = dict(kind="rail", servers=2, gpus_per_server=4, spines=1)


class Memory(WeftTest):
    def peak_mb(self, iterations, size, flags, keys):
        scenario = dict(topology=dict(kind="star", hosts=8),
                        jobs=[dict(kind="allreduce", size=size, iterations=iterations)]) | keys
        command = [WEFT, "run", self.write("in.yaml", json.dumps(scenario)), "--quiet", *flags]
        small_pages = os.environ | {"MALLOC_CONF": "thp:never"}  # huge ones come 2 MB at a time
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL,
                              env=small_pages) as child:
            _, status, usage = os.wait4(child.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss / 1024

    def assert_steady(self, iterations, size, *flags, **keys):
        """Each iteration is 112 messages, so 20 bytes left behind by each would show."""
        few, many = (self.peak_mb(count, size, flags, keys)
                     for count in (iterations // 10, iterations))
        self.assertLess(many - few, 1 + iterations * 0.0002, keys)

    def test_it_does_not_grow_over_10000_all_reduces(self):
        self.assert_steady(10_000, "1MiB")

    def test_nor_on_other_transports_or_on_servers(self):
        for platform in "spectrum-x", "mrc", "infiniband-sm", "tcp":
            self.assert_steady(3000, "8KiB", platform=platform)
        self.assert_steady(3000, "8KiB", topology=SERVERS, verify=True)


class Traces(TraceTest):
    def ranks(self, *ranks):
        for rank, nodes in enumerate(ranks):
            self.write(f"trace/step.{rank}.et", chakra(*nodes))
        return self.folder / "trace"

    def test_compute_alone_ends_and_says_that_no_bytes_were_sent(self):
        simai = ("HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: 2\n1\n"
                 "layer -1 2000 NONE 0 2000 ALLREDUCE 0 1000 NONE 0 0\n")
        for path in (self.write("trace.goal", goal("a: calc 5000", "")),
                     self.ranks([node(1, COMPUTE, us=5)], [node(1, COMPUTE, us=2)]),
                     self.write("simai.txt", simai)):
            for topology in None, SERVERS:
                job = self.job(path, "--out", "out", topology=topology)
                self.assertEqual((job["completed"], job["time_us"], job["bytes"]), (True, 5, 0))
                self.assert_says(path, "no bytes", exits=(0,), topology=topology)

    def test_a_rank_that_never_joins_is_named_with_its_group_and_collective(self):
        def call(number, name):
            return node(number, COLLECTIVE, [number - 1] if number > 1 else [], name=name,
                        comm_type=0, comm_size=64, pg_name="dp")
        for absent in range(3):
            ranks = [[call(1, "first"), call(2, "second")] for _ in range(3)]
            ranks[absent].pop()
            for topology in None, SERVERS:
                self.assert_says(self.ranks(*ranks), f"rank {absent} never joins", 'group "dp"',
                                 "AllReduce", "second", topology=topology)


class Flaps(DiagnosisTest):
    def test_one_host_link_blames_the_link_and_all_of_a_leaf_blame_the_switch(self):
        peers = [f"host{host}" for host in range(4, 8)] + [f"spine{spine}" for spine in range(4)]
        flaps = [{"kind": "link-flap", "link": [peer, "leaf1"], "period": "200us", "down": "5us"}
                 for peer in peers]
        for platform in PLATFORMS:
            with self.subTest(platform):
                self.assert_first(self.findings(flaps[1], platform=platform), "down-link",
                                  ["host5", "leaf1"])
                self.assert_first(self.findings(*flaps, platform=platform), "down-switch",
                                  ["leaf1"])


if __name__ == "__main__":
    unittest.main()
