"""Runs the built program in a scratch folder."""
import csv
import json
import os
import shlex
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
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def weft(self, *args, exits=(0,), cwd=None):
        done = subprocess.run([WEFT, *map(str, args)], cwd=cwd or self.folder, capture_output=True,
                              text=True, timeout=200)
        self.assertIn(done.returncode, exits, done.stderr)
        return done

    def results(self, *args, **options):
        return json.loads(self.weft("run", *args, "--json", **options).stdout)

    def runs(self, exits=(0,)):
        """The results of each command of the example that the test is named after."""
        name = self.id().rpartition(".test_")[2].replace("_", "-")
        lines = (ROOT / f"examples/{name}.yaml").read_text().splitlines()
        commands = [shlex.split(line[1:])[1:] for line in lines if line.startswith("#   weft ")]
        return [json.loads(self.weft(*command, "--json", cwd=ROOT, exits=exits).stdout)
                for command in commands]

    def rows(self, path):
        with open(self.folder / path, newline="") as file:
            return list(csv.DictReader(file))

    def contents(self, name):
        """Every file under a folder, hidden ones too."""
        folder = self.folder / name
        return {str(path.relative_to(folder)): path.read_bytes()
                for path in folder.rglob("*") if path.is_file()}

    def assert_between(self, value, low, high):
        self.assertTrue(low <= value <= high, f"{value} is not in [{low}, {high}]")
