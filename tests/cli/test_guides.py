"""Runs the tutorial and the pages of concepts and mechanisms, and checks what they claim."""
import json
import os
import re
import shlex
import subprocess
import unittest
from collections import defaultdict
from itertools import pairwise

from support import ROOT, WEFT, WeftTest


def shape(line):
    """The line without its figures, which move whenever a model does."""
    return " ".join(re.sub(r"\$?\b\d[\d,.]*( [mu]s)?", "#", line).split())


def first_job(run):
    return next(iter(run["jobs"].values()))


def rerouted_flows(run):
    spines = defaultdict(set)
    for hop in run["trace"]:
        if hop["node"].startswith("spine"):
            spines[hop["src"], hop["dst"], hop["qp"]].add(hop["node"])
    return sum(len(crossed) > 1 for crossed in spines.values())


MEASURES = {
    "the time": lambda run: first_job(run)["time_us"],
    "the p99 latency": lambda run: first_job(run)["packet_latency_us"]["p99"],
    "the peak queue": lambda run: run["counters"]["peak_queue_bytes"],
    "the recovery time": lambda run: max(fault["recovery_us"] for fault in run["faults"].values()),
    "the straggler": lambda run: (first_job(run)["straggler"] or {}).get("host"),
    "the number of unfinished jobs": lambda run: sum(
        not job["completed"] for job in run["jobs"].values()),
    "the number of rerouted flows": rerouted_flows,
}


def measure(subject, run):
    """One of MEASURES, or a field of the results whose name is in backticks."""
    if not subject.startswith("`"):
        return MEASURES[subject](run)
    fields = first_job(run) | run["counters"] | run["integrity"] if "jobs" in run else run
    return fields[subject.strip("`")]


def ascends(values):
    """Each step must be of over 1%, so that a tie cannot pass for an effect."""
    return len(values) > 1 and all(high > 1.01 * low for low, high in pairwise(values))


def holds(change, values):
    """Whether the runs' values change as the words say. "is" speaks of the last run."""
    match change.split():
        case ["rise" | "rises"]:
            return ascends(values)
        case ["rise" | "rises", "from", "0"]:
            return ascends(values) and values[0] == 0
        case ["fall" | "falls"]:
            return ascends(values[::-1])
        case ["fall" | "falls", "to", "0"]:
            return ascends(values[::-1]) and values[-1] == 0
        case ["stay" | "stays", "at", "0"]:
            return set(values) == {0}
        case ["is", "under", limit]:
            return values[-1] < float(limit.replace(",", ""))
        case ["is", value]:
            return str(values[-1]).lower() == value
    raise ValueError(f'"{change}" is no change that this test can check')


class Guides(WeftTest):
    def test_tutorial(self):
        healthy, = self.runs()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "bin").mkdir()
        (self.folder / "bin/weft").symlink_to(WEFT)
        path = dict(os.environ, PATH=f"{self.folder}/bin:{os.environ['PATH']}")
        page = (ROOT / "docs/tutorial.md").read_text()
        printed = ""
        for language, block in re.findall(r"```(sh|text)\n(.*?)```", page, re.S):
            if language == "sh":
                printed = subprocess.run(["sh", "-ec", block], cwd=self.folder, env=path, text=True,
                                         capture_output=True, check=True).stdout
                continue
            for line in block.splitlines():
                self.assertIn(shape(line), map(shape, printed.splitlines()))
        self.assertLess(healthy["simulated_us"] / healthy["jobs"]["train"]["ideal_us"], 1.02)
        incident = json.loads((self.folder / "tutorial/incident/results.json").read_text())
        self.assert_between(incident["simulated_us"] / healthy["simulated_us"], 3, 5)
        uncured, *cured = map(float, re.findall(r"([\d.]+)% +\$", printed))
        self.assertLess(max(cured), uncured / 10)

    def test_concepts(self):
        page = (ROOT / "docs/concepts.md").read_text()
        scenario, summary = re.findall(r"```(?:yaml|text)\n(.*?)```", page, re.S)[:2]
        printed = self.weft("run", self.write("scenario.yaml", scenario)).stdout
        for line in summary.splitlines():
            self.assertIn(shape(line), map(shape, printed.splitlines()))

    def runs_of(self, command, more_flags):
        """The results of each run of a row of the page of mechanisms, in order."""
        answer = json.loads(
            self.weft(*shlex.split(command), "--json", cwd=ROOT, exits=(0, 3)).stdout)
        if more_flags:
            return [answer, *self.runs_of(f"{command} {more_flags}", "")]
        match command.split()[0]:
            case "compare":
                return [row["results"] for row in answer["runs"]]
            case "tune":
                changes = [f"--set={key}={value}" for key, value in answer["set"].items()]
                return self.runs_of(f"run {command.split()[1]}", shlex.join(changes))
            case "lab":
                return [test["measured"] for test in answer["tests"]]
        return [answer]

    def test_every_mechanism_has_the_effect_that_its_row_states(self):
        page = (ROOT / "docs/mechanisms.md").read_text()
        rows = re.findall(r"^\| .*? \| `weft (.*?)`(?:, then with `(.*?)`)? \| (.*) \|$", page,
                          re.M)
        self.assertEqual(len(rows), page.count("| `weft "))
        for command, more_flags, effect in rows:
            with self.subTest(command):
                runs = self.runs_of(command, more_flags)
                self.assertTrue(runs[-1].get("completed", True))
                claims = re.findall(r"\*\*(.*?)\*\*", effect)
                self.assertTrue(claims, "the row states no effect in bold")
                for claim in claims:
                    subject, change = re.fullmatch(r"(.*?) ((?:rise|fall|stay|is\b).*)",
                                                   claim).groups()
                    values = [measure(subject, run) for run in runs]
                    self.assertTrue(holds(change, values), f"{claim}: {values}")

    def test_a_false_claim_does_not_hold(self):
        for change, values in (("falls", [1, 2]), ("falls", [3, 1, 2]), ("falls", [1000, 999]),
                               ("falls", [1]), ("fall to 0", [2, 1]), ("fall to 0", [0, 0]),
                               ("rises", [2, 1]), ("rise from 0", [1, 2]), ("stay at 0", [1, 0]),
                               ("is 1", [1, 2]), ("is true", [False]), ("is under 1,000", [1000])):
            self.assertFalse(holds(change, values), f"{change}: {values}")


if __name__ == "__main__":
    unittest.main()
