"""weft compare: its rows, its arithmetic, its files and what it refuses."""
import json
import statistics
import unittest

from support import ROOT, WeftTest

SMALL = """\
topology: {kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 4}
cost: {gpus: 10000, gpu_hour: 10}
jobs:
  - {name: train, kind: shift, by: 4, size: 2MB}
  - {name: late, kind: shift, by: 1, size: 100KB, after: train}
"""
HOLE = "faults: [{kind: loss, link: [leaf0, spine0], probability: 1, at: 10us}]\n"


class Compare(WeftTest):
    def compare(self, *args, text=SMALL, **options):
        done = self.weft("compare", self.write("s.yaml", text), *args, "--json", **options)
        return json.loads(done.stdout)["runs"]

    def refusal(self, *args, text=SMALL):
        self.write("s.yaml", text)
        message = self.weft("compare", "s.yaml", *args, "--out", "out", exits=(2,)).stderr
        self.assertFalse((self.folder / "out").exists())
        return message

    def test_demo(self):
        """A smaller model on an eighth of its servers, and then the whole on one platform."""
        demo = ROOT / "examples/demo.yaml"
        less = ["topology.servers=16", "topology.servers_per_leaf=4", "topology.spines=2",
                "jobs.train.global_batch=16", "jobs.train.model=llama-3-8b", "engine=flow"]
        answer = self.weft("compare", demo, *(f"--set={change}" for change in less), "--json")
        runs = {run["name"]: run for run in json.loads(answer.stdout)["runs"]}
        self.assertEqual(len(runs), 10)
        self.assertEqual(max(runs, key=lambda name: runs[name]["slowdown"]), "tcp")
        for name in "spectrum-x", "mrc", "infiniband-ar":
            self.assertLess(runs[name]["exposed_dp_us"], runs["roce-ecmp"]["exposed_dp_us"])
        self.assertEqual(runs["roce-ecmp"]["exposed_tp_us"], 0)  # collisions are not NVLink's fault
        whole = self.results(demo, "--set", "platform=spectrum-x")
        self.assert_between(whole["jobs"]["train"]["mfu"], 0.3, 0.5)

    def test_each_row_is_the_run_on_its_own(self):
        runs = self.compare("--vary", "platform=roce-ecmp,mrc", "--set", "jobs.train.size=1MB")
        for run in runs:
            alone = self.results("s.yaml", "--set", "jobs.train.size=1MB",
                                 "--set", "platform=" + run["set"]["platform"])
            self.assertEqual(run["results"], alone)

    def test_five_percent_of_ten_thousand_gpus_is_120000_dollars_a_day(self):
        fast, slow = self.compare("--vary", "jobs.train.compute=1s,1.05s")
        self.assertEqual(fast["cost_per_day"], 0)
        self.assertAlmostEqual(slow["cost_per_day"], 120_000, delta=100)

    def test_the_price_counts_the_whole_step(self):
        vary = "--vary", "platform=spectrum-x,roce-ecmp"
        fast, slow = self.compare(*vary)
        _, diluted = self.compare(*vary, "--set", "jobs.train.compute=1ms")
        self.assertEqual(slow["communication_share"], 1)
        self.assertAlmostEqual(diluted["slowdown"], (slow["time_us"] - fast["time_us"])
                               / (fast["time_us"] + 1000), delta=0.01)
        self.assertAlmostEqual(diluted["communication_share"], 1 - 1000 / diluted["time_us"])

    def test_the_compute_of_a_training_job_counts_too(self):
        job = "jobs=[{kind: training, layers: 2, forward: 1ms, backward: 1ms, dp_size: 1MB}]"
        run, = self.compare("--vary", "seed=1", "--set", job)
        self.assertAlmostEqual(run["communication_share"], 1 - 4000 / run["time_us"])

    def test_a_pipelines_bubble_is_not_communication(self):
        job = "jobs=[{kind: training, pp: 4, microbatches: 4, forward: 1ms, iterations: 2}]"
        for more in [], ["--set", "faults=[{kind: host-slow, host: 3, factor: 0.5}]"]:
            run, = self.compare("--vary", "seed=1", "--set", job, *more)
            figures, = run["results"]["jobs"].values()
            self.assertGreater(figures["pipeline_bubble_us"], 0.1 * figures["step_time_us"])
            self.assertAlmostEqual(run["communication_share"], figures["exposed_communication_us"]
                                   / figures["step_time_us"], delta=0.001)

    def test_rows_that_differ_in_nic_bandwidth_are_said_to(self):
        for vary in "topology.planes=1,4", "topology.link.rate=400G,1600G":
            flags = "--vary", vary, "--set", "platform=spectrum-x"
            self.assertEqual([run["nic_gbps"] for run in self.compare(*flags)], [400, 1600])
            text = self.weft("compare", "s.yaml", *flags, "--out", "out").stdout
            document = json.loads((self.folder / "out/results.json").read_text())
            self.assertTrue(document["nic_bandwidth_differs"])
            for form in text, (self.folder / "out/report.html").read_text():
                self.assertIn("The fastest row has 4x the NIC bandwidth", form)
            self.assertIn("from 400 Gb/s to 1600 Gb/s", document["notes"][0])
        self.write("s.yaml", SMALL + """variants:
          one: {}
          four: {topology: {planes: 4, link: {rate: 100Gbps}}}""")
        self.assertNotIn("NIC bandwidth", self.weft("compare", "s.yaml").stdout)

    def test_rows_that_do_different_work_are_said_to(self):
        self.write("s.yaml", SMALL)
        self.assertIn("different work",
                      self.weft("compare", "s.yaml", "--vary", "jobs.train.size=1MB,2MB").stdout)

    def test_each_row_has_its_mechanisms_and_its_cause(self):
        ecmp, spray = self.compare("--vary", "platform=roce-ecmp,spectrum-x")
        self.assertIn("routing ecmp", ecmp["mechanisms"])
        self.weft("run", "s.yaml", "--out", "run")
        finding = json.loads(self.weft("diagnose", "run", "--json").stdout)["findings"][0]
        self.assertEqual(ecmp["findings"][0], {key: finding[key] for key in ("cause", "where")})
        self.assertIn("flows hashed onto one link", ecmp["cause"])
        self.assertIsNone(spray["cause"])
        for vary, cause in (("topology.link.rate=100G,400G", "NICs of only 100 Gb/s"),
                            ("topology.spines=1,4", "too few links between switches"),
                            ("platform=tcp,mrc", "connections that reach only")):
            slow, _ = self.compare("--vary", vary, "--set", "platform=spectrum-x")
            self.assertIn(cause, slow["cause"])

    def test_loads_are_neither_ranked_nor_priced(self):
        job = "jobs=[{name: web, kind: poisson, load: 0.1, duration: 200us, size: 32KB}]"
        flags = "--set", job, "--vary", "jobs.web.load=0.1,0.8"
        light, heavy = self.compare(*flags)
        self.assertGreater(heavy["flow_slowdown"]["p99"], 1.5 * light["flow_slowdown"]["p99"])
        text = self.weft("compare", "s.yaml", *flags).stdout
        self.assertIn(f"{heavy['flow_slowdown']['p99']:.2f}x", text)
        self.assertNotRegex(text, r"\$|fastest")

    def test_the_price_has_defaults(self):
        run, = self.compare("--vary", "seed=1", text=SMALL.replace("cost:", "#"))
        self.assertEqual(run["cost"], {"gpu_hour": 10, "gpus": 8})

    def test_a_grid_in_order_with_values_of_any_shape(self):
        runs = self.compare("--vary", "switch.ecn={min: 5KB, max: 1MB},none",
                            "--vary", "jobs.train.qps=[1, 4]")
        self.assertEqual([list(run["set"].values()) for run in runs],
                         [[ecn, qps] for ecn in ({"min": "5KB", "max": "1MB"}, "none")
                          for qps in (1, 4)])
        lists = self.compare("--vary", 'jobs.late.hosts=[0, 1],"0-2,4"')
        self.assertEqual([run["results"]["jobs"]["late"]["flows"] for run in lists], [2, 4])

    def test_variants_are_dotted_or_nested(self):
        text = SMALL + """variants:
          plain: {}
          dotted: {switch.routing: adaptive, nic.transport: ddp}
          nested: {switch: {routing: adaptive}, nic: {transport: ddp}}"""
        plain, dotted, nested = self.compare(text=text)
        self.assertEqual(dotted["results"], nested["results"])
        self.assertGreater(plain["slowdown"], 0.5)

    def test_a_model_in_a_variant_replaces_the_files_figures(self):
        text = SMALL + "switch: {latency: 0ns}\nvariants: {deep: {switch: {model: deep-buffer}}}"
        self.write("s.yaml", text)
        done = self.weft("compare", "s.yaml", "--json")
        self.assertIn("s.yaml:7 drops the file's switch.latency", done.stderr)
        self.assertGreater(json.loads(done.stdout)["runs"][0]["p99_packet_us"], 12)

    def test_seeds_give_the_mean_and_the_spread(self):
        ecmp, spray = self.compare("--vary", "platform=roce-ecmp,spectrum-x", "--seeds", 4)
        times = [self.results("s.yaml", "--set", f"seed={seed}")["jobs"]["train"]["time_us"]
                 for seed in range(1, 5)]
        self.assertEqual([seed["time_us"] for seed in ecmp["seeds"]], times)
        self.assertAlmostEqual(ecmp["spread_us"]["deviation"], statistics.stdev(times))
        self.assertAlmostEqual(ecmp["slowdown"], statistics.mean(times) / spray["time_us"] - 1)

    def test_a_difference_within_chance_is_a_tie(self):
        runs = self.compare("--vary", "seed=1,101", "--seeds", 8)
        self.assertEqual(sorted(run["tied"] or run["uncertain"] for run in runs), [False, True])
        runs = self.compare("--vary", "seed=1,101", "--seeds", 8, "--set", "jobs.train.compute=9ms")
        self.assertEqual(sorted(run["tied"] for run in runs), [False, True])
        runs = self.compare("--vary", "jobs.train.compute=0,1ms", "--seeds", 8)
        self.assertFalse(runs[1]["tied"] or runs[1]["uncertain"])

    def test_a_large_slowdown_that_two_seeds_cannot_prove_is_no_tie(self):
        flags = ["--vary", "platform=roce-ecmp,spectrum-x", "--set", "topology.spines=24"]
        times = [seed["time_us"] for seed in self.compare(*flags, "--seeds", 12)[0]["seeds"]]
        # Flows collide under only one of these two seeds.
        first = next(i for i in range(11) if max(times[i:i + 2]) > 1.5 * min(times[i:i + 2]))
        flags += ["--set", f"seed={first + 1}", "--seeds", 2]
        ecmp, _ = self.compare(*flags)
        self.assertGreater(ecmp["slowdown"], 0.3)
        self.assertEqual((ecmp["tied"], ecmp["uncertain"]), (False, True))
        text = self.weft("compare", "s.yaml", *flags).stdout
        self.assertIn("% (uncertain)", text)
        self.assertNotIn("tie", text)

    def test_job_picks_the_job(self):
        runs = self.compare("--vary", "jobs.late.size=100KB,1MB", "--job", "late")
        self.assertEqual(runs[1]["time_us"], runs[1]["results"]["jobs"]["late"]["time_us"])
        self.assertGreater(runs[1]["slowdown"], 1)

    def test_failed_runs_keep_their_rows(self):
        args = ("--vary", "platform=mrc,roce-ecmp", "--vary", "nic.model=connectx-7,connectx-8",
                "--set", "jobs.train.qps=8", "--out", "out")
        clash, fine, stuck, _ = self.compare(*args, text=SMALL + HOLE, exits=(3,))
        self.assertIn("cannot place packets out of order", clash["reason"])
        self.assertIn("retries are spent", stuck["reason"])
        self.assertEqual([run["slowdown"] for run in (clash, fine, stuck)], [None, 0, None])
        self.assertEqual(fine["recovery_us"], fine["results"]["faults"]["loss"]["recovery_us"])
        rows = self.rows("out/runs.csv")
        self.assertEqual([row["completed"] for row in rows], ["false", "true", "false", "false"])
        self.assertEqual(rows[2]["reason"], stuck["reason"])
        self.assertIn("retries", self.weft("compare", "s.yaml", *args, exits=(3,)).stdout)

    def test_files_are_the_same_for_any_number_of_threads(self):
        for threads in 1, 3:
            runs = self.compare("--vary", "nic.cc=none,dcqcn", "--seeds", 2, "--threads", threads,
                                "--out", threads)
        for name in "results.json", "runs.csv", "report.html":
            self.assertEqual((self.folder / "1" / name).read_bytes(),
                             (self.folder / "3" / name).read_bytes())
        rows = self.rows("3/runs.csv")
        self.assertEqual([(row["nic.cc"], float(row["time_us"])) for row in rows],
                         [(run["set"]["nic.cc"], seed["time_us"])
                          for run in runs for seed in run["seeds"]])

    def test_names_stay_text(self):
        self.compare("--out", "out", text=SMALL + "variants: {'=1+1': {}, '<img src=x>': {}}")
        self.assertEqual(self.rows("out/runs.csv")[0]["run"], "'=1+1")
        self.assertNotIn("<img src=x", (self.folder / "out/report.html").read_text())

    def test_it_spares_the_results_of_a_run(self):
        self.weft("run", self.write("s.yaml", SMALL), "--out", "kept")
        self.weft("compare", "s.yaml", "--seeds", 2, "--out", "kept", exits=(2,))

    def test_bad_input_is_named(self):
        many = ",".join(map(str, range(1, 41)))
        for args, message in [
                ((), "nothing to compare"),
                (("--vary", "platform"), "write KEY=A,B"),
                (("--vary", "platform="), "values are missing"),
                (("--vary", "platform=mrc,,tcp"), "is empty"),
                (("--vary", "platform=mrc,tpc"), '--vary platform=tpc: platform: "tpc" is not'),
                (("--vary", "nic.mtus=1,2"), 'did you mean "mtu"'),
                (("--vary", "nic.mtu=1024,0", "--vary", "seed=1,2"), "out of range"),
                (("--vary", "nic.mtu=1024,4,096"), "without commas"),
                (("--vary", "seed=1,2,1"), "given twice"),
                (("--vary", "seed=1", "--vary", "Seed=2"), "varied twice"),
                (("--vary", "seed=" + many, "--vary", "nic.retries=" + many), "limit of 1,000"),
                (("--vary", "seed=" + many, "--seeds", 300), "limit of 10,000"),
                (("--seeds", 2, "--job", "trian"), 'did you mean "train"')]:
            with self.subTest(args):
                self.assertIn(message, self.refusal(*args))

    def test_a_bad_variant_is_named_by_its_line(self):
        for variant, message in [("mrc", "must be keys with values"),
                                 ("{cc: none}", "a key is a whole path"),
                                 ("{nic.cc=none}", "as key: value"),
                                 ("{variants: {}}", "do not nest"),
                                 ("{nic.mtu: big}", 'in row "b"')]:
            with self.subTest(variant):
                refusal = self.refusal(text=SMALL + f"variants:\n  a: {{}}\n  b: {variant}\n")
                self.assertIn("s.yaml:8:", refusal)
                self.assertIn(message, refusal)


class PriceOfFaults(WeftTest):
    """A step is 10 ms. These GPUs cost $1 a millisecond, and $86.4 million a day."""
    DAY = 86.4e6
    SLOW = {"kind": "host-slow", "host": 1, "factor": 0.5}
    HOST_LINK = {"link": ["host1", "leaf0"], "at": "10.01ms"}

    def faulty_row(self, iterations, *faults, **keys):
        scenario = {
            "platform": "spectrum-x", "cost": {"gpus": 1000, "gpu_hour": 3600},
            "topology": {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hosts_per_leaf": 2},
            "jobs": [{"kind": "shift", "by": 2, "size": "1MB", "compute": "10ms",
                      "iterations": iterations}],
            "variants": {"healthy": {}, "faulty": {"faults": faults}}, **keys}
        path = self.write("s.json", json.dumps(scenario))
        healthy, faulty = json.loads(self.weft("compare", path, "--json").stdout)["runs"]
        self.assertEqual((healthy["cost_once"], healthy["cost_at_onset"]), (0, 0))
        self.lost_ms = (faulty["time_us"] - healthy["time_us"]) / 1000
        return faulty

    def test_one_outage_is_priced_once(self):
        outage = {"kind": "link-down", **self.HOST_LINK, "for": "50ms"}
        short, long = (self.faulty_row(iterations, outage) for iterations in (3, 30))
        self.assertGreater(self.lost_ms, 50)
        for row in short, long:
            self.assertAlmostEqual(row["cost_once"] / self.lost_ms, 1, delta=0.03)
            self.assertEqual((row["cost_per_day"], row["cost_at_onset"]), (0, 0))

    def test_a_lasting_fault_recurs_whenever_it_began(self):
        for iterations in 4, 30:
            row = self.faulty_row(iterations, {**self.SLOW, "at": "25ms"})
            self.assertAlmostEqual(row["cost_per_day"] / self.DAY, 1, delta=0.01)
            self.assertEqual(row["cost_once"], 0)

    def test_the_stall_when_a_link_fails_for_good_does_not_recur(self):
        failure = {"kind": "link-down", "link": ["leaf0", "spine0"], "at": "10.01ms"}
        for iterations in 3, 30:
            row = self.faulty_row(iterations, failure)
            self.assertLess(row["cost_per_day"], 0.005 * self.DAY)
            self.assertGreater(self.lost_ms, 10)
            self.assertAlmostEqual(row["cost_at_onset"], self.lost_ms, delta=1)

    def test_nor_does_the_time_in_which_senders_learn_of_it(self):
        failure = {"kind": "link-down", "link": ["leaf0", "spine0"]}
        short, long = (self.faulty_row(iterations, failure, platform="mrc")["cost_per_day"]
                       for iterations in (10, 100))
        self.assertAlmostEqual(short / self.DAY, long / self.DAY, delta=0.002)

    def test_a_fault_that_outlasts_the_job_is_priced_to_its_end(self):
        for iterations in 2, 20:
            row = self.faulty_row(iterations, {**self.SLOW, "for": "10min"})
            self.assertAlmostEqual(row["cost_once"] / 300_000, 1, delta=0.01)
            self.assertEqual(row["cost_per_day"], 0)

    def test_an_endless_flap_costs_an_outage_in_every_period(self):
        once = self.faulty_row(3, {"kind": "link-down", **self.HOST_LINK, "for": "50ms"})
        for iterations in 3, 30:
            row = self.faulty_row(
                iterations, {"kind": "link-flap", **self.HOST_LINK, "period": "1h", "down": "50ms"})
            self.assertAlmostEqual(row["cost_per_day"] / (24 * once["cost_once"]), 1, delta=0.03)
            self.assertEqual(row["cost_once"], 0)
        row = self.faulty_row(10, {"kind": "link-flap", **self.HOST_LINK, "period": "2ms"})
        self.assertGreater(row["cost_per_day"], 0)
        self.assertEqual(row["cost_once"], 0)

    def test_a_link_that_a_passing_fault_got_drained_stays_so(self):
        errors = {"kind": "ber", "link": ["leaf0", "spine0"], "ber": 1e-4, "for": "5ms"}
        short, long = (self.faulty_row(iterations, errors, drain={"ber": 1e-5})
                       for iterations in (3, 30))
        self.assertGreater(short["cost_per_day"], 0.001 * self.DAY)
        self.assertAlmostEqual(long["cost_per_day"] / short["cost_per_day"], 1, delta=0.1)
        self.assertLess(long["cost_once"], 0.1 * self.lost_ms)

    def test_more_iterations_are_no_slowdown_to_pay_for(self):
        self.write("s.yaml", SMALL)
        done = self.weft("compare", "s.yaml", "--vary", "jobs.train.iterations=1,4", "--json",
                         "--set", "jobs.train.compute=10ms", "--set", "platform=spectrum-x")
        for run in json.loads(done.stdout)["runs"]:
            self.assertLess(run["recurring_slowdown"], 0.01)


if __name__ == "__main__":
    unittest.main()
