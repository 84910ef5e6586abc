"""Runs the built program in a scratch folder."""
import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WEFT = Path(os.environ.get("WEFT", ROOT / "build/weft")).resolve()


class WeftTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def weft(self, *args, exits=(0,), cwd=None):
        done = subprocess.run([WEFT, *map(str, args)], cwd=cwd or self.folder, capture_output=True,
                              text=True, timeout=200)
        self.assertIn(done.returncode, exits, done.stderr)
        return done

    def results(self, *args, **options):
        return json.loads(self.weft("run", *args, "--json", **options).stdout)

    def rows(self, path):
        with open(self.folder / path, newline="") as file:
            return list(csv.DictReader(file))

    def assert_between(self, value, low, high):
        self.assertTrue(low <= value <= high, f"{value} is not in [{low}, {high}]")
