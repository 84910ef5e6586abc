"""Pins the results and telemetry of the examples on every platform, and of random scenarios.

A change that only moves code must leave tests/digests.txt as it is. After changing a model on
purpose, renew the file with `make digests`.
"""
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import ROOT, WEFT

PINNED = ROOT / "tests/digests.txt"
SEEDS = 300
RESULTS = ["results.json", "flows.csv", "ports.csv", "probes.csv"]
# The largest examples are cut short.
UNTIL = {"ring-10000": "10us", "long-job": "5ms", "buffer-pooling": "1ms", "victim-pause": "1ms",
         "victim-collision": "500us", "allreduce": "500us", "infiniband-reaction": "2ms",
         "demo": "100ms"}


def digest(paths):
    contents = b"".join(path.read_bytes() for path in paths if path.exists())
    return hashlib.sha256(contents).hexdigest()[:12]


def outcome(arguments):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        done = subprocess.run([WEFT, "run", *arguments, "--threads", "1", "--out", out],
                              capture_output=True, text=True, timeout=300)
        if done.returncode == 2:
            return "refused"
        assert done.returncode in (0, 3), f"{arguments}: {done.stderr}"
        return (f"{digest(out / name for name in RESULTS)} "
                f"{digest(sorted(out.glob('telemetry/*')))}")


def cases(scratch):
    schema = json.loads(subprocess.check_output([WEFT, "schema"]))
    for path in sorted(ROOT.glob("examples/*.yaml")):
        until = ["--set", f"until={UNTIL[path.stem]}"] if path.stem in UNTIL else []
        for platform in schema["properties"]["platform"]["enum"]:
            yield f"{path.stem}/{platform}", [path, "--set", f"platform={platform}", *until]
    subprocess.run([WEFT.parent / "tests/random_scenarios", "--draw", "0", str(SEEDS), scratch],
                   check=True)
    for seed in range(SEEDS):
        yield f"seed/{seed}", [Path(scratch, str(seed), "scenario.yaml")]


def digests():
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        arguments = dict(cases(scratch))
        return dict(zip(arguments, pool.map(outcome, arguments.values())))


class Digests(unittest.TestCase):
    def test_no_result_has_changed(self):
        pinned = dict(line.split(" ", 1) for line in PINNED.read_text().splitlines())
        found = digests()
        changed = sorted(name for name in pinned | found if pinned.get(name) != found.get(name))
        self.assertFalse(changed, "if that is on purpose, run make digests")


if __name__ == "__main__":
    if sys.argv[1:] == ["--renew"]:
        PINNED.write_text("".join(f"{name} {value}\n" for name, value in digests().items()))
    else:
        unittest.main()
