"""Runs the commands of the tutorial and of the page of mechanisms, and checks what they claim."""
import json
import os
import re
import shlex
import subprocess
import unittest

from support import ROOT, WEFT, WeftTest


def shape(line):
    """The line without its figures, which move whenever a model does."""
    return " ".join(re.sub(r"\$?\b\d[\d,.]*( [mu]s)?", "#", line).split())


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

    def test_every_mechanism_shows_at_work(self):
        page = (ROOT / "docs/mechanisms.md").read_text()
        rows = re.findall(r"^\| .*? \| `weft (.*?)` \| (.*) \|$", page, re.M)
        self.assertEqual(len(rows), page.count("| `weft "))
        for command, sights in rows:
            with self.subTest(command):
                exits = (0, 3) if "deadlock" in command else (0,)
                answer = json.loads(
                    self.weft(*shlex.split(command), "--json", cwd=ROOT, exits=exits).stdout)
                runs = [answer]
                if command.startswith("compare"):
                    runs = [row["results"] for row in answer["runs"]]
                    times = [seed.get("time_us") for row in answer["runs"] for seed in row["seeds"]]
                    self.assertGreater(len(set(times)), 1)
                self.assertTrue(answer.get("improved", True))
                for counter in re.findall(r"`(\w+)`", sights):
                    self.assertTrue(any(run["counters"][counter] for run in runs), counter)


if __name__ == "__main__":
    unittest.main()
