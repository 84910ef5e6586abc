"""`weft run --extrapolate`, against the full simulation."""
import json
import subprocess
import unittest

from support import WEFT, WeftTest

FABRIC = """
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 2}
switch: {convergence: 1ms}
"""
TRAIN = ("{name: train, kind: allreduce, hosts: [0, 2, 1, 3], size: 256KiB, compute: 200us, "
         "iterations: 2000}")
LINK = "link: [leaf0, spine1]"


class LongJobs(WeftTest):
    def scenario(self, more="", jobs=TRAIN):
        return self.write("long.yaml", f"{FABRIC}jobs: [{jobs}]\n{more}\n")

    def both(self, *args, **options):
        return self.results(*args, **options), self.results(*args, "--extrapolate", **options)

    def assert_close(self, value, expected):
        self.assertAlmostEqual(value, expected, delta=0.01 * expected)

    def assert_within_margins(self, full, quick):
        record = quick["extrapolation"]
        times = full["jobs"][record["job"]]["iterations_us"]
        if not record["stretches"]:
            self.assertEqual(quick["jobs"], full["jobs"])
        for stretch in record["stretches"]:
            same = times[stretch["first_iteration"]:][:stretch["iterations"]]
            mean = stretch["time_us"] / stretch["iterations"]
            self.assertAlmostEqual(sum(same) / len(same) / mean, 1, delta=stretch["margin"])

    def assert_agree(self, full, quick, stretches):
        self.assert_within_margins(full, quick)
        record = quick["extrapolation"]
        self.assertEqual(len(record["stretches"]), stretches, record)
        for name, job in quick["jobs"].items():
            expected = full["jobs"][name]
            for key in ("start_us", "time_us", "bytes"):
                self.assert_close(job[key], expected[key])
            # It leaves out the compute pause, so the same error is a larger share of it.
            self.assertAlmostEqual(job["busbw_GBps"] / expected["busbw_GBps"], 1, delta=0.025)
            for key in ("completed", "reason", "ideal_us"):
                self.assertEqual(job.get(key), expected.get(key))
        for name, fault in quick.get("faults", {}).items():
            self.assertEqual(fault["at_us"], full["faults"][name]["at_us"])
        self.assertEqual(record["simulated_iterations"] + record["extrapolated_iterations"],
                         len(quick["jobs"][record["job"]]["iterations_us"]))

    def assert_falls_back(self, reason, *args):
        full, quick = self.both(*args)
        record = quick.pop("extrapolation")
        self.assertIn(reason, record["reason"])
        self.assertEqual((record["stretches"], record["extrapolated_iterations"]), ([], 0))
        self.assertEqual(quick, full)

    def test_long_job(self):
        full, quick = self.runs()
        self.assertNotIn("extrapolation", full)
        self.assert_agree(full, quick, stretches=3)
        record, job = quick["extrapolation"], quick["jobs"]["train"]
        self.assertIsNone(record["reason"])
        self.assertLess(record["simulated_iterations"], 5000 / 10)
        self.assertEqual(job["bytes"], full["jobs"]["train"]["bytes"])
        self.assertEqual(len(job["iterations_us"]), 5000)
        self.assertAlmostEqual(sum(job["iterations_us"]), job["time_us"], delta=0.01)
        for stretch in record["stretches"]:
            start = stretch["start_us"]
            self.assertAlmostEqual(sum(job["iterations_us"][:stretch["first_iteration"]]), start,
                                   delta=0.01)
            for change in (400_000, 600_000):
                self.assertFalse(start <= change <= start + stretch["time_us"])

    def test_a_slow_host_stretches_a_training_step(self):
        train = ("{name: train, kind: training, dp: 4, layers: 2, microbatches: 1, forward: 50us, "
                 "dp_size: 256KiB, iterations: 1000}")
        full, quick = self.both(self.scenario(
            "faults: [{kind: host-slow, host: 1, factor: 0.5, at: 100ms, for: 200ms}]", train))
        self.assert_agree(full, quick, stretches=3)
        for figure in ("step_time_us", "compute_us", "exposed_communication_us"):
            self.assert_close(quick["jobs"]["train"][figure], full["jobs"]["train"][figure])

    def test_an_outage_is_simulated_until_routes_converge(self):
        full, quick = self.both(self.scenario(
            f"faults: [{{kind: link-down, {LINK}, at: 100ms}}]"),
            "--set", "switch.convergence=20ms", "--set", "nic={timeout: 1ms, retries: 100}")
        self.assert_agree(full, quick, stretches=2)
        self.assertGreater(quick["extrapolation"]["stretches"][1]["start_us"], 120_000)

    def test_other_jobs_keep_their_times(self):
        others = ("{name: load, kind: allreduce, size: 1MiB}, "
                  "{name: '0', kind: allreduce, size: 8MiB, start: 200ms}, "
                  "{name: save.all, kind: allreduce, size: 1MiB, after: train}")
        full, quick = self.both(self.scenario(jobs=f"{TRAIN[:-1]}, after: load}}, {others}"))
        self.assert_agree(full, quick, stretches=2)
        self.assertEqual(quick["jobs"]["0"]["start_us"], 200_000)

    def test_until_stops_it_at_the_same_time(self):
        full, quick = self.both(self.scenario("until: 300ms"), exits=(3,))
        self.assert_agree(full, quick, stretches=1)
        self.assertEqual(quick["jobs"]["train"]["time_us"], 300_000)

    def test_a_drain_comes_at_the_same_poll(self):
        full, quick = self.both(self.scenario(
            f"faults: [{{kind: ber, {LINK}, ber: 1e-5, at: 200.3ms}}]\n"
            "drain: {kind: errors, ber: 1e-6, poll: 5ms}"))
        self.assert_agree(full, quick, stretches=2)
        self.assertEqual(quick["drains"], full["drains"])

    def test_a_ramp_is_simulated_whole(self):
        full, quick = self.both(self.scenario(
            f"faults: [{{kind: ber, {LINK}, ber: 1e-6, at: 100ms, ramp: 30ms}}]"))
        self.assert_agree(full, quick, stretches=2)
        self.assertGreater(quick["extrapolation"]["stretches"][1]["start_us"], 130_000)

    def test_the_margin_holds_where_dcqcn_wanders(self):
        for seed, job in ((1, "kind: allreduce, algorithm: halving-doubling, size: 4MiB"),
                          (2, "kind: incast, to: 0, size: 2MiB"),
                          (3, "kind: alltoall, size: 2MiB"), (4, "kind: shift, by: 4, size: 1MiB")):
            path = self.write("long.yaml", f"""
                platform: roce-ecmp
                seed: {seed}
                topology: {{kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 4}}
                jobs: [{{name: train, {job}, compute: 300us, iterations: 300}}]""")
            self.assert_within_margins(*self.both(path))

    def test_times_that_do_not_settle_are_simulated(self):
        self.assert_falls_back("did not settle", self.scenario(
            f"faults: [{{kind: loss, {LINK}, probability: 0.002}}]"), "--set", "nic.timeout=100us")

    def test_rare_losses_are_simulated(self):
        self.assert_falls_back("rare timeouts", self.scenario(
            f"faults: [{{kind: loss, {LINK}, probability: 1e-5}}]"), "--set", "nic.timeout=10ms")

    def test_says_why_nothing_was_extrapolated(self):
        short = ("--set", "jobs.train.iterations=200")
        flap = f"faults: [{{name: optic, kind: link-flap, {LINK}, period: 20ms}}]"
        self.assert_falls_back('fault "optic" comes and goes', self.scenario(flap), *short)
        rival = TRAIN.replace("train", "rival").replace("2000", "199")
        self.assert_falls_back('job "rival" runs beside it',
                               self.scenario(jobs=f"{TRAIN}, {rival}"), *short)
        path = self.scenario()
        self.assert_falls_back("verify", path, "--set", "verify=true", *short)
        self.assert_falls_back("--trace", path, "--trace", "train", "--set", "jobs.0.iterations=2")
        self.assert_falls_back("too few", path, "--set", "jobs.train.iterations=20")
        self.assert_falls_back("more than one", path, "--set", "jobs.train.iterations=1")

    def test_every_form_of_the_results_says_it(self):
        summary = self.weft("run", self.scenario(), "--extrapolate", "--out", "out").stdout
        record = json.loads((self.folder / "out/results.json").read_text())["extrapolation"]
        claim = f"{record['extrapolated_iterations']:,} of 2,000 iterations"
        self.assertIn(claim, summary)
        self.assertIn(claim, (self.folder / "out/report.html").read_text())
        self.assertIn("iterations: 2000", (self.folder / "out/scenario.yaml").read_text())

    def test_threads_and_pipes_change_nothing(self):
        path = self.scenario(f"faults: [{{kind: link-slow, {LINK}, factor: 0.1, at: 100ms}}]")
        piped = subprocess.run(
            [WEFT, "run", "/dev/stdin", "--extrapolate", "--json", "--threads", "2"],
            input=path.read_text(), capture_output=True, text=True, check=True)
        self.assertEqual(json.loads(piped.stdout), self.results(path, "--extrapolate"))


if __name__ == "__main__":
    unittest.main()
