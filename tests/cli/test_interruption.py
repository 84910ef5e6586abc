"""Ctrl-C saves what has finished. Each run here would take hours, so a signal always finds it."""
import fcntl
import json
import os
import signal
import subprocess
import sys
import termios
import time
import unittest
from pathlib import Path

from support import ROOT, WEFT, WeftTest
from test_replay import FOOTER, header, row

ENDLESS = """\
engine: packet
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 2}
jobs:
  - {name: short, kind: incast, hosts: 0, to: 2, size: 4KB}
  - {name: long, kind: shift, by: 2, size: 5000GB, start: 20us}
"""
PATIENCE = 120


def status(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(field + ":"))


def children(pid):
    return [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def cpu_seconds(pid):
    """With that of its children, which do the work of a live run."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children(pid)))


def wefts_under(pid):
    return [pid] if status(pid, "Name") == "weft" else sum(map(wefts_under, children(pid)), [])


class Interrupting(WeftTest):
    def setUp(self):
        super().setUp()
        self.write("s.yaml", ENDLESS)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertIsNone(self.process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def start(self, *command, busy=0.2, processes=1, **options):
        """Returns when the runs have had `busy` seconds of the processor."""
        self.process = subprocess.Popen(
            [*map(str, command)], cwd=self.folder, text=True, start_new_session=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)
        self.addCleanup(self.process.communicate)
        self.addCleanup(self.process.kill)
        self.wait_until(lambda: len(wefts_under(self.process.pid)) == processes)
        self.wefts = wefts_under(self.process.pid)
        self.wait_until(lambda: all(int(status(pid, "SigCgt"), 16) >> signal.SIGTERM - 1 & 1
                                    for pid in self.wefts))
        goal = cpu_seconds(self.wefts[0]) + busy
        self.wait_until(lambda: cpu_seconds(self.wefts[0]) >= goal)

    def finish(self, code=3):
        out, self.messages = self.process.communicate(timeout=PATIENCE)
        self.assertEqual(self.process.returncode, code, self.messages)
        return out

    def ctrl_c(self, *args, **options):
        """The saved document, which must be marked, as must its page and what was printed."""
        self.start(WEFT, *args, "--out", "out", **options)
        os.killpg(self.process.pid, signal.SIGINT)
        self.assertIn("Partial", self.finish())
        return self.partial("out")

    def partial(self, name):
        self.assertTrue("Partial results: " in (self.folder / name / "report.html").read_text())
        document = json.loads((self.folder / name / "results.json").read_text())
        self.assertIs(document["partial"], True)
        return document


class Run(Interrupting):
    def check_run(self, results):
        self.assertFalse(results["completed"])
        self.assertTrue(results["jobs"]["short"]["completed"])
        self.assertIn("interrupted", results["jobs"]["long"]["reason"])
        self.assertGreater(results["jobs"]["long"]["bytes"], 0)
        manifest = json.loads((self.folder / "out/telemetry/manifest.json").read_text())
        self.assertIs(manifest["partial"], True)
        self.weft("diagnose", "out")

    def test_it_is_the_run_that_until_would_give(self):
        results = self.ctrl_c("run", "s.yaml")
        self.check_run(results)
        until = self.results("s.yaml", "--set", f"until={results['simulated_us']}us", exits=(3,))
        self.assertEqual(results["counters"], until["counters"])
        self.assertEqual(results["jobs"]["short"], until["jobs"]["short"])

    def test_flows(self):
        results = self.ctrl_c("run", "s.yaml", "--set", "engine=flow", "--set",
                              "jobs.long={size: 1GB, iterations: 2000000}")
        self.assertEqual(results["engine"]["kind"], "flow")
        self.check_run(results)

    def test_a_typed_ctrl_c_saves_and_ends_the_shells_loop(self):
        keyboard, terminal = os.openpty()
        for descriptor in keyboard, terminal:
            self.addCleanup(os.close, descriptor)
        loop = 'for out in out next; do "$0" run s.yaml --out $out; done'

        def take_terminal():
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        self.start("bash", "-c", loop, WEFT, stdin=terminal, preexec_fn=take_terminal)
        os.write(keyboard, b"\x03")
        self.finish(-signal.SIGINT)
        self.check_run(self.partial("out"))

    def test_threads_and_the_other_signals(self):
        for number in signal.SIGTERM, signal.SIGHUP:
            self.start(WEFT, "run", "s.yaml", "--threads", 2, "--json", "--out", "out",
                       preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
            self.process.send_signal(number)
            self.assertEqual(json.loads(self.finish()), self.partial("out"))
            self.check_run(self.partial("out"))

    def test_under_mpiexec_one_process_stops_them_all(self):
        for flags in [], ["--extrapolate", "--set", "jobs.long={size: 50GB, iterations: 1000}"]:
            self.start("mpiexec", "-n", 2, WEFT, "run", "s.yaml", "--out", "out", *flags,
                       processes=2)
            os.kill(self.wefts[1], signal.SIGINT)
            self.finish()
            self.check_run(self.partial("out"))

    def test_extrapolation_keeps_its_stretches_and_what_followed(self):
        self.write("s.yaml", """
            engine: packet
            topology: {kind: star, hosts: 2}
            jobs: [{name: train, kind: allreduce, size: 16KiB, compute: 1ms, iterations: 1000},
                   {kind: shift, by: 1, size: 5000GB, start: 500ms, priority: 0}]
            faults: [{kind: link-slow, link: [host0, leaf0], factor: 0.5, at: 20s}]""")
        results = self.ctrl_c("run", "s.yaml", "--extrapolate")
        train, record = results["jobs"]["train"], results["extrapolation"]
        self.assertGreater(record["extrapolated_iterations"], 400)
        self.assertEqual(len(train["iterations_us"]),
                         record["extrapolated_iterations"] + record["simulated_iterations"])
        self.assert_between(train["time_us"] - sum(train["iterations_us"]), 0, 2000)
        self.assertNotIn("background", results["jobs"]["shift"])

    def test_whole_results_are_kept_beside_partial_ones(self):
        whole = "run", "s.yaml", "--set", "jobs.long.size=1MB", "--out", "out"
        self.weft(*whole)
        before = self.contents("out")
        for _ in range(2):
            self.start(WEFT, "run", "s.yaml", "--out", "out", "--quiet")
            self.process.terminate()
            self.finish()
            self.assertIn("out/partial", self.messages)
            self.assertFalse(self.partial("out/partial")["completed"])
            self.assertTrue(before.items() < self.contents("out").items())
        self.weft(*whole)
        self.assertTrue(self.contents("out") == before)
        self.assertFalse((self.folder / "out/partial").exists())

    def test_a_second_ctrl_c_ends_it_at_once(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.set_blocking(writer, False)
        os.write(writer, bytes(1 << 20))
        os.set_blocking(writer, True)
        self.start(WEFT, "run", "s.yaml", "--out", "out", stdout=writer)  # it can never print
        self.process.send_signal(signal.SIGINT)
        self.wait_until((self.folder / "out/results.json").exists)
        time.sleep(0.3)
        self.process.send_signal(signal.SIGINT)
        self.finish(-signal.SIGINT)
        self.check_run(self.partial("out"))

    def test_a_pipeline_that_ctrl_c_has_ended_costs_nothing(self):
        reader, writer = os.pipe()
        self.start(WEFT, "run", "s.yaml", "--out", "out", stdout=writer, stderr=writer)
        os.close(reader)
        os.close(writer)
        self.process.send_signal(signal.SIGINT)
        self.finish(1)
        self.check_run(self.partial("out"))

    def test_live(self):
        self.check_run(self.ctrl_c("live", "s.yaml", "--slowdown", 1000, "--set", "verify=false",
                                   "--set", "jobs.long.size=1GB", busy=0.4))


class Batches(Interrupting):
    def test_compare_keeps_the_finished_runs(self):
        comparison = self.ctrl_c("compare", "s.yaml", "--job", "long", "--threads", 1,
                                 "--vary", "jobs.long.size=8KB,5000GB,16KB")
        self.assertEqual([run["completed"] for run in comparison["runs"]], [True, False, False])
        self.assertEqual([row["reason"] for row in self.rows("out/runs.csv")],
                         ["", "it was interrupted", "it was interrupted"])

    def test_lab_passes_nothing_that_it_has_not_run(self):
        lab = self.ctrl_c("lab", "--threads", 1, busy=0.1)
        self.assertFalse(lab["passed"])
        self.assertEqual(len(lab["tests"]) + len(lab["not_run"]), 8)

    def test_tune_keeps_its_best_trial_apart_from_confirmed_settings(self):
        tuning = self.ctrl_c("tune", ROOT / "examples/bad-dcqcn.yaml", "--budget", 10_000,
                             "--threads", 1, busy=1)
        self.assertEqual((tuning["verdict"], tuning["set"]), ("interrupted", {}))
        self.assertLess(tuning["best_trial"]["time_us"], tuning["before_us"])
        self.assertIn("switch.ecn.min", tuning["best_trial"]["set"])

    def test_tune_before_its_first_run_has_ended(self):
        self.assertEqual(self.ctrl_c("tune", "s.yaml")["runs"], 0)

    def test_replay_keeps_the_finished_rows(self):
        self.write("run.log", header() + row(2**16, 5) + row(2**42, 40) + FOOTER)
        replay = self.ctrl_c("replay", "run.log", "--fabric", "s.yaml", "--max-size", "8TiB",
                             "--threads", 2, busy=0.4)
        self.assertEqual(replay["verdict"], "inconclusive")
        self.assertEqual([row["simulated_us"] is None for row in replay["rows"]], [False, True])


class Python(Interrupting):
    def test_the_interrupt_carries_the_partial_result(self):
        script = """if True:
            import signal, weft
            signal.signal(signal.SIGINT, signal.default_int_handler)
            try:
                weft.run("s.yaml", out="out", allow_unfinished=True)
            except KeyboardInterrupt as stop:
                run = stop.result
                print(run.partial, run.folder.name, run.flows[0]["job"], run.flows[-1]["fct_us"])"""
        self.weft("run", "s.yaml", "--set", "jobs.long.size=1MB", "--out", "out")
        package = dict(WEFT_PROGRAM=str(WEFT), PYTHONPATH=str(ROOT / "python"))
        for send in os.killpg, os.kill:  # as a terminal does, and as a notebook may
            self.start(sys.executable, "-B", "-c", script, env=os.environ | package)
            send(self.process.pid, signal.SIGINT)
            self.assertEqual(self.finish(0), "True partial short None\n")


if __name__ == "__main__":
    unittest.main()
