"""The training, inference and file jobs."""
import json
import random
import unittest

from support import WeftTest

SILENT = dict(kind="training", tp_size=0, pp_size=0, dp_size=0, ep_size=0)


class JobTest(WeftTest):
    def scenario(self, job, hosts=8, **keys):
        return self.write("scenario.yaml", json.dumps({
            "platform": "spectrum-x", "topology": dict(kind="star", hosts=hosts),
            "jobs": [dict(name="job", **job)], **keys}))

    def job(self, job, *flags, **keys):
        return self.results(self.scenario(job, **keys), *flags)["jobs"]["job"]

    def assert_refused(self, job, part):
        self.assertIn(part, self.weft("run", self.scenario(job), exits=(2,)).stderr)


class Training(JobTest):
    def test_each_kind_of_parallelism_sends_its_bytes(self):
        shape = dict(SILENT, tp=2, pp=2, dp=4, ep=2, layers=3, microbatches=5, iterations=2)
        passes = 2 * 3 * 5
        for keys, each_rank in [(dict(tp_size=800), passes * 2 * 800), (dict(pp_size=800), 5 * 800),
                                (dict(ep_size=800), passes * 2 * 400), (dict(dp_size=1200), 1800),
                                (dict(dp_size=1200, sharded=True, overlap=False), 1800)]:
            results = self.results(self.scenario({**shape, **keys}, hosts=16, verify=True))
            self.assertEqual(results["jobs"]["job"]["bytes"], 2 * 16 * each_rank, keys)
            self.assertEqual(results["integrity"]["corrupt_bytes"], 0)

    def test_the_bubble_is_one_microbatch_for_each_further_stage(self):
        job = self.job(dict(SILENT, pp=4, layers=1, microbatches=6, forward="1ms", iterations=3))
        self.assertEqual((job["compute_us"], job["pipeline_bubble_us"]), (6 * 3000, 3 * 3000))
        self.assert_between(job["exposed_communication_us"], 6 * 3.6, 80)
        self.assertAlmostEqual(job["step_time_us"], job["time_us"] / 3, 3)

    def test_overlap_hides_all_but_the_last_bucket(self):
        hidden, exposed = (self.job(dict(SILENT, dp_size="8MB", layers=4, overlap=overlap), hosts=2)
                           for overlap in (True, False))
        self.assert_between(exposed["exposed_communication_us"], 163, 180)
        self.assert_between(hidden["exposed_communication_us"], 163 / 4, 60)

    def test_a_slow_host_counts_as_computing(self):
        job = self.job(dict(SILENT, dp_size=8), faults=[dict(kind="host-slow", host=3, factor=0.5)])
        self.assertEqual(job["compute_us"], 2 * 2 * 600)
        self.assertLess(job["exposed_communication_us"], 70)

    def test_random_placement_keeps_servers_whole(self):
        topology = dict(kind="rail", servers=6, gpus_per_server=2, spines=1)
        rings = []
        for placement in "packed", "random":
            self.job(dict(SILENT, tp=2, tp_size=8, dp_size=64, placement=placement), "--out", "out",
                     topology=topology)
            pairs = {(int(row["src"]), int(row["dst"])) for row in self.rows("out/flows.csv")}
            self.assertLessEqual({(host, host ^ 1) for host in range(12)}, pairs)
            rings.append(pairs)
        self.assertNotEqual(*rings)

    def test_a_pipeline_on_servers_takes_its_queue_pairs_in_turn(self):
        job = dict(SILENT, pp=2, microbatches=4, pp_size=9000, qps=3, iterations=3)
        results = self.results(self.scenario(job, verify=True, topology=dict(
            kind="rail", servers=2, gpus_per_server=1, spines=0)), "--out", "out")
        self.assertEqual([int(row["bytes"]) for row in self.rows("out/flows.csv")], [36_000] * 6)
        self.assertEqual(results["integrity"], dict(checked_bytes=216_000, corrupt_bytes=0))

    def test_degrees_must_fit_the_hosts(self):
        self.assert_refused(dict(kind="training", tp=4, dp=4), "16 ranks")
        self.assert_refused(dict(kind="training", tp=3), "8 hosts")
        self.assert_refused(dict(kind="training", ep=3), "ep must divide dp")

    def test_training(self):
        hidden, exposed = (results["jobs"]["train"] for results in self.runs())
        self.assertLess(hidden["exposed_communication_us"],
                        exposed["exposed_communication_us"] - 100)


class Inference(JobTest):
    SERVE = dict(kind="inference", prefill="0-3", decode="4-7", tp=2, size=409_600, requests=20)

    def test_a_lone_request_takes_its_slowest_shard(self):
        slow = dict(kind="star", hosts=8, overrides=[
            dict(link=[host, "leaf0"], rate="100Gbps") for host in ("host5", "host7")])
        job = self.job(dict(self.SERVE, rate=1, iterations=2), topology=slow)
        self.assertEqual((job["requests"], job["bytes"]), (40, 40 * 409_600))
        self.assertAlmostEqual(job["transfer_p50_us"], job["fct_us"]["max"], delta=1)
        self.assertLess(job["fct_us"]["min"], 0.6 * job["transfer_p50_us"])

    def test_requests_that_come_too_fast_queue(self):
        calm, rush = (self.job(dict(self.SERVE, rate=rate)) for rate in (1, 1e7))
        self.assertGreater(rush["transfer_p99_us"], 3 * calm["transfer_p99_us"])

    def test_instances_must_be_whole_and_apart(self):
        self.assert_refused(dict(self.SERVE, rate=1, tp=3), "multiple")
        self.assert_refused(dict(self.SERVE, rate=1, decode="3-6"), "host 3 is in both")

    def test_inference(self):
        ecmp, adaptive = (results["jobs"]["serve"]["transfer_p99_us"] for results in self.runs())
        self.assertGreater(ecmp, 1.5 * adaptive)


class File(JobTest):
    def test_the_copy_is_whole_despite_reordering_and_loss(self):
        data = random.Random(1).randbytes(1_000_003)
        job = dict(kind="file", src=0, dst=1, path=str(self.write("data", data)), to="copy")
        topology = dict(kind="leaf-spine", leaves=2, spines=4, hosts_per_leaf=1)
        for platform in "spectrum-x", "mrc":
            results = self.results(self.scenario(job, platform=platform, topology=topology, faults=[
                dict(kind="loss", link=["host0", "leaf0"], probability=0.02)]))
            self.assertGreater(results["counters"]["out_of_order"], 0)
            self.assertEqual(results["integrity"], dict(checked_bytes=len(data), corrupt_bytes=0))
            self.assertEqual((self.folder / "copy").read_bytes(), data)
            (self.folder / "copy").unlink()

    def test_what_cannot_work_is_refused_at_once(self):
        job = dict(kind="file", src=0, dst=1, path=str(self.write("data", "text")))
        self.assert_refused(dict(job, to="data"), "is the file that is sent")
        self.assert_refused(dict(job, to="absent/copy"), "cannot write")
        self.assert_refused(dict(job, path="absent"), "cannot read")
        with open(self.folder / "data", "wb") as sparse:
            sparse.truncate(513 << 20)
        self.assert_refused(job, "512MiB")


if __name__ == "__main__":
    unittest.main()
