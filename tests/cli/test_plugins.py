"""Builds the example plug-ins as their comments say, and checks what they do."""
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import ROOT, WeftTest

EXAMPLES = ROOT / "examples/plugins"
NAMES = sorted(path.stem for path in EXAMPLES.glob("*.cpp"))
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]


def compile_plugin(source, library):
    subprocess.run([*shlex.split(os.environ.get("CXX", "g++")), "-std=c++20", "-O2", "-shared",
                    "-fPIC", "-I", "src", source, "-o", library, *WARNINGS], cwd=ROOT, check=True)


def only_job(results):
    job, = results["jobs"].values()
    return job


class Plugins(WeftTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.libraries = {name: Path(scratch.name, name + ".so") for name in NAMES}
        for name, library in cls.libraries.items():
            compile_plugin(EXAMPLES / f"{name}.cpp", library)

    def example(self, name, *args):
        return self.results(EXAMPLES / f"{name}.yaml", "--set",
                            f"plugins=[{json.dumps(str(self.libraries[name]))}]", *args)

    def runs(self, name):
        """The results of each command in the scenario's comment."""
        lines = (EXAMPLES / f"{name}.yaml").read_text().splitlines()
        return [self.example(name, *shlex.split(line[1:])[3:])
                for line in lines if line.startswith("#   weft run ")]

    def refusal(self, library, line):
        path = self.write("bad.yaml", f"plugins: [{json.dumps(str(library))}]\n"
                                      f"topology: {{kind: star, hosts: 2}}\n{line}\n")
        return self.weft("check", path, exits=(2,)).stderr

    def test_routing_needs_a_second_choice_and_fresh_readings(self):
        two, one, stale = (run["counters"]["peak_queue_bytes"] for run in self.runs("two-choices"))
        self.assertGreater(one, 2 * two)
        self.assertGreater(stale, 2 * one)

    def test_control_follows_its_target_and_recovers_by_its_timer(self):
        short, long, no_timer = map(only_job, self.runs("path-delay"))
        self.assertLess(short["packet_latency_us"]["p50"], 15)
        self.assert_between(long["packet_latency_us"]["p50"], 30, 45)
        self.assertLess(short["time_us"], 1.05 * short["ideal_us"])
        self.assertGreater(no_timer["time_us"], 1.1 * short["time_us"])

    def test_control_is_blind_without_its_switch_hook(self):
        blind = self.example("path-delay", "--set", "switch.in_band_telemetry=false")
        self.assertGreater(only_job(blind)["packet_latency_us"]["p50"], 100)

    def test_header_bytes_take_time_on_the_wire(self):
        free, costly = (only_job(self.example("path-delay", "--set", "jobs.gather.hosts=0",
                                              "--set", f"nic.cc.header={size}"))["time_us"]
                        for size in (0, 418))
        self.assert_between(costly / free, 1.08, 1.11)  # a tenth of a frame

    def test_buffer_caps_the_queue(self):
        for run, cap in zip(self.runs("delay-cap"), (1e6, 5e6), strict=True):
            self.assert_between(run["counters"]["peak_queue_bytes"], 0.99 * cap, 1.01 * cap)
            self.assertGreater(run["counters"]["drops"], 0)

    def test_threads_change_nothing(self):
        for name in NAMES:
            with self.subTest(name):
                self.assertEqual(self.example(name, "--threads", 1),
                                 self.example(name, "--threads", 2))

    def test_a_bad_parameter_is_refused_with_its_line(self):
        for name, line, word in [
                ("two-choices", "switch: {routing: {kind: two-choices, choices: 0}}", "choices"),
                ("path-delay", "nic: {cc: {kind: path-delay, targte: 1us}}", "target"),
                ("delay-cap", "switch: {buffer: {kind: delay-cap, delay: 5KB}}", "delay")]:
            with self.subTest(name):
                self.assertRegex(self.refusal(self.libraries[name], line),
                                 rf"bad\.yaml:3: .*{word}")

    def test_a_missing_library_is_refused_with_its_line(self):
        self.assertRegex(self.refusal("absent.so", ""), r"bad\.yaml:1: .*absent\.so")

    def test_the_manual_quotes_a_plugin_that_builds(self):
        source, = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
        self.assertIn(source, (EXAMPLES / "delay-cap.cpp").read_text())


if __name__ == "__main__":
    unittest.main()
