"""Runs the commands in each example's comment, and checks what the comment claims."""
import json
import shlex
import unittest

from support import ROOT, WeftTest


def first_job(results):
    return next(iter(results["jobs"].values()))


def ratio(results):
    return first_job(results)["time_us"] / first_job(results)["ideal_us"]


class Examples(WeftTest):
    def runs(self, exits=(0,)):
        """The results of each command of the example that the test is named after."""
        name = self.id().rpartition(".test_")[2].replace("_", "-")
        lines = (ROOT / f"examples/{name}.yaml").read_text().splitlines()
        commands = [shlex.split(line[1:])[1:] for line in lines if line.startswith("#   weft ")]
        return [json.loads(self.weft(*command, "--json", cwd=ROOT, exits=exits).stdout)
                for command in commands]

    def test_every_example_has_a_test(self):
        for path in (ROOT / "examples").glob("*.yaml"):
            self.assertTrue(hasattr(self, "test_" + path.stem.replace("-", "_")), path)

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


if __name__ == "__main__":
    unittest.main()
