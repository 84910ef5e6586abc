"""The Python package, over the built program."""
import gc
import json
import os
import pickle
import re
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy

from support import ROOT, WEFT, WeftTest

os.environ.update(WEFT_PROGRAM=str(WEFT), PYTHONPATH=str(ROOT / "python"))
sys.path.insert(0, os.environ["PYTHONPATH"])
import weft  # noqa: E402

STAR = {"kind": "star", "hosts": 4}
INCAST = {"topology": STAR, "jobs": [{"name": "gather", "kind": "incast", "to": 3, "size": "1MB"}]}


class Package(WeftTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def test_a_dict_a_file_and_the_program_agree(self):
        path = self.write("-odd name.yaml", json.dumps(INCAST))
        printed = self.results(path, "--set", "nic.cc=none")
        for scenario in (INCAST, path, path.name):
            run = weft.run(scenario, set={"nic.cc": "none"})
            self.assertEqual(run.data, printed)
        self.assertLessEqual(weft.Job.__required_keys__, set(run.jobs["gather"]))
        self.assertEqual(set(weft.Fabric.__annotations__), set(run.fabric))
        self.assertEqual(os.listdir(), [path.name])

    def test_tables_add_up_to_the_results(self):
        run = weft.run(INCAST, trace="gather")
        flows, ports = run.flows.to_pandas(), run.ports.to_pandas()
        self.assertEqual(list(flows["bytes"]), [1_000_000] * 3)
        self.assertAlmostEqual(flows["fct_us"].max(), run.jobs["gather"]["fct_us"]["max"])
        self.assertEqual(ports["ecn_marks"].sum(), run.counters["ecn_marks"])
        sampled = run.telemetry["ports"].to_pandas().groupby("node")["tx_bytes"].max()
        self.assertEqual(sampled["host0"], ports.set_index("node")["tx_bytes"]["host0"])
        self.assertEqual(sum(step["event"] == "placed" for step in run.trace),
                         run.counters["data_packets"])
        self.assertIn("event", run.telemetry["events"].to_pandas().columns)
        self.assertEqual(run.probes, [])

    def test_a_design_goes_on_to_check_and_availability(self):
        designs = weft.design(INCAST, {"platform": ["mrc"]}, within=0.5, planes=[2], gpus=6)
        self.assertEqual([row["design"] for row in designs.designs if row["best"]],
                         [designs.best["name"]])
        parts = weft.check(INCAST, set=designs.set, out="parts").parts
        self.assertEqual((parts["nics"], parts["cables"]), (6, 12))
        self.assertLessEqual(weft.Parts.__required_keys__, set(parts))
        self.assertTrue(Path("parts/report.html").exists())
        month = weft.availability(INCAST, set=designs.set, days=7, samples=1)
        self.assertEqual(month.data["days"], 7)
        self.assertAlmostEqual(sum(row["lost_share"] for row in month.causes), 1 - month.goodput)

    def test_neighbours(self):
        other = {"name": "other", "kind": "incast", "hosts": [0], "to": 3, "size": "1MB"}
        found = weft.compare({**INCAST, "jobs": [*INCAST["jobs"], other]}, neighbours=True)
        self.assertEqual([row["worst"] for row in found.neighbours], ["other", "gather"])
        self.assertLessEqual(weft.Neighbour.__required_keys__, set(found.neighbours[0]))

    def test_what_flows_cannot_know_is_none(self):
        run = weft.run(INCAST, set={"engine": "flow"})
        self.assertIsNone(run.counters["ecn_marks"])
        self.assertIsNone(run.jobs["gather"]["packet_latency_us"]["p99"])
        self.assertTrue(run.ports.to_pandas()["drops"].isna().all())
        rows = weft.compare(INCAST, {"jobs.gather.compute": ["10ns", "0s"]}, set={"engine": "flow"})
        self.assertEqual((rows.fastest, rows.tied), ("0s", ["10ns"]))

    def test_names_stay_text(self):
        for name in ("007", "NA", "null", "=1+1", 'a, "b": {c}', "\U0001f9f5 \u00e9"):
            with self.subTest(name):
                run = weft.run(INCAST, set={"jobs.gather.name": name})
                self.assertEqual(list(run.jobs), [name])
                self.assertEqual(set(run.flows.to_pandas()["job"]), {name})

    def test_python_values_and_relative_paths(self):
        self.write("data/payload", "x" * 5000)
        run = weft.run({"topology": {"kind": "star", "hosts": numpy.int64(4)}, "jobs": [
            {"kind": "file", "src": 0, "dst": 1, "path": Path("data/payload"), "to": "copy"},
            {"kind": "shift", "hosts": range(1, 4), "by": 1, "size": numpy.float64(1e4)}]})
        self.assertEqual(Path("copy").read_text(), "x" * 5000)
        self.assertEqual(run.jobs["shift"]["bytes"], 30_000)
        self.assertRaisesRegex(TypeError, "cannot hold", weft.run, INCAST, set={"seed": object()})

    def test_files_last_as_long_as_the_result_unless_named(self):
        run = weft.run(INCAST)
        report = run.report
        self.assertIn("<html", report.read_text())
        del run
        gc.collect()
        self.assertFalse(report.parent.exists())
        first = weft.run(INCAST, out="kept")
        weft.run(INCAST, set={"jobs.gather.size": 5000}, out="kept")
        self.assertEqual(first.flows[0]["bytes"], 1_000_000)
        self.assertEqual(self.rows("kept/flows.csv")[0]["bytes"], "5000")

    def test_bad_input_raises_the_message_and_leaves_nothing(self):
        with mock.patch.object(tempfile, "tempdir", str(self.folder)):
            with self.assertRaisesRegex(weft.InputError, r'^<dict>: .*did you mean "seed"\?$'):
                weft.run({**INCAST, "sed": 2})
        self.assertEqual(os.listdir(), [])
        path = self.write("bad.yaml", "topology: {kind: star, hosts: 4}\nuntil: 5\n")
        self.assertRaisesRegex(weft.InputError, r"bad\.yaml:2: until", weft.check, path)
        self.assertRaisesRegex(weft.InputError, "--threads", weft.run, INCAST, threads=0)
        self.assertRaisesRegex(weft.InputError, "absent", weft.diagnose, "absent")
        self.assertRaisesRegex(TypeError, "list", weft.compare, INCAST, {"platform": "mrc"})

    def test_an_unfinished_job_raises_with_its_results(self):
        with self.assertRaisesRegex(weft.UnfinishedError, '^job "gather" did not finish') as caught:
            weft.run(INCAST, set={"until": "10us"})
        result = pickle.loads(pickle.dumps(caught.exception)).result
        self.assertTrue(result.flows.to_pandas()["fct_us"].isna().all())
        self.assertFalse(weft.run(INCAST, set={"until": "10us"}, allow_unfinished=True).completed)
        with self.assertRaises(weft.UnfinishedError) as caught:
            weft.compare(INCAST, {"until": ["10us", "1s"]})
        self.assertEqual([run["completed"] for run in caught.exception.result.runs], [False, True])

    def test_a_missing_or_killed_program(self):
        killed = self.write("killed", "#!/bin/sh\nkill -9 $$\n")
        killed.chmod(0o755)
        for path, error, words in (("absent", weft.Error, "WEFT_PROGRAM"),
                                   (str(killed), weft.InternalError, "signal 9")):
            with mock.patch.dict(os.environ, WEFT_PROGRAM=path):
                self.assertRaisesRegex(error, words, weft.run, INCAST)

    def test_a_warning_points_at_the_caller(self):
        for command in (weft.run, weft.check):
            with self.assertWarnsRegex(weft.ScenarioWarning, "reorders") as caught:
                command(ROOT / "examples/four-packets.yaml", set={"nic.transport": "go-back-n"})
            self.assertEqual(caught.filename, __file__)

    def test_compare_makes_a_grid(self):
        comparison = weft.compare(INCAST, {"topology.link.rate": ["100Gbps", "400Gbps"],
                                           "jobs.gather.hosts": [[0], [0, 1]]},
                                  set={"nic.cc": "none"}, seeds=2)
        runs = comparison.runs.to_pandas()
        self.assertEqual(len(runs), 8)
        self.assertEqual(comparison.fastest, runs["run"][runs["time_us"].idxmin()])
        slow, fast = runs.groupby("topology.link.rate")["time_us"].mean()
        self.assert_between(slow / fast, 3, 4)

    def test_a_healthy_run_has_an_empty_table_of_findings(self):
        diagnosis = weft.diagnose(weft.run(INCAST, set={"jobs.gather.hosts": 0}))
        self.assertEqual(diagnosis.findings.to_pandas().shape, (0, 5))
        self.assertEqual(diagnosis.answers.columns, list(weft.Answer.__annotations__))
        self.assertEqual(len(diagnosis.ports), 8)

    def test_a_checked_scenario_runs_the_same(self):
        checked = weft.check(INCAST)
        self.assertEqual(checked.fabric["hosts"], 4)
        self.assertEqual(weft.run(checked.scenario).data, weft.run(INCAST).data)

    def test_tuned_settings_give_the_tuned_time(self):
        harsh = {**INCAST, "jobs": [{**INCAST["jobs"][0], "size": "4MB"}],
                 "switch": {"ecn": {"min": "5KB", "max": "10KB"}}}
        tuning = weft.tune(harsh, budget=40, max_queue="30MB")
        self.assertEqual(tuning.limits[1]["limit"], 30e6)
        self.assertTrue(tuning.improved)
        self.assertAlmostEqual(weft.run(harsh, set=tuning.set).jobs["gather"]["time_us"],
                               tuning.after_us, delta=0.05 * tuning.after_us)

    def test_a_failed_lab_test_is_a_result(self):
        fabric = {"topology": {"kind": "leaf-spine", "leaves": 2, "spines": 4, "hosts_per_leaf": 4}}
        self.assertFalse(weft.lab("path-imbalance", fabric=fabric).passed)
        lab = weft.lab("path-imbalance", fabric=fabric, set={"platform": "spectrum-x"})
        self.assertEqual([(test["name"], test["passed"]) for test in lab.tests],
                         [("path-imbalance", True)])

    def test_import_and_replay(self):
        twin = ROOT / "examples/twin"
        fabric = weft.import_files(twin / "cabling.txt")
        replay = weft.replay(twin / "monday.log", fabric, max_size="32MiB")
        rows = replay.rows.to_pandas()
        self.assertEqual(rows["size"].max(), 32 << 20)
        self.assertTrue((rows["simulated_GBps"] > 0).all())
        self.assertEqual(weft.replay(twin / "friday.log", baseline=twin / "monday.log").verdict,
                         "short")

    def test_real_counters_are_joined_to_their_cabling(self):
        counters = self.write("gpu03.txt", "$ rdma stat\nlink mlx5_0/1 link_downed 9\n")
        found, = weft.diagnose(counters, fabric=ROOT / "examples/twin/cabling.txt").findings
        self.assertEqual(sorted(found["where"]), ["gpu03/mlx5_0", "leaf2"])
        with socket.create_server(("127.0.0.1", 0)) as own, \
                self.assertRaisesRegex(weft.InputError, "--from 9: it must be before --to"):
            weft.diagnose(prometheus=f"127.0.0.1:{own.getsockname()[1]}", start=9, end=5)

    def test_the_example_finds_the_slow_link(self):
        output = subprocess.check_output(
            [sys.executable, "-B", ROOT / "examples/python/slow_link.py"], text=True)
        self.assertRegex(output, "slow-link at (leaf0 and spine3|spine3 and leaf0)")

    def test_the_manual_runs(self):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
        self.assertTrue(blocks)
        subprocess.run([sys.executable, "-B", "-c", "\n".join(blocks)], check=True,
                       stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    unittest.main()
