"""Runs scenarios that are given as dictionaries."""
import csv
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

UNFINISHED = 3
SEEDS = range(1, 6)


@dataclass(frozen=True)
class Run:
    results: Json
    ports: list[dict[str, str]]

    @property
    def job(self) -> Json:
        """The scenario's first job."""
        first: Json = next(iter(self.results["jobs"].values()))
        return first


@dataclass(frozen=True)
class Weft:
    program: Path

    def run(self, scenario: Json, **keys: Any) -> Run:
        """`keys` replace the scenario's own. Only a run with `until` may leave a job unfinished."""
        scenario = scenario | keys
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "input.json").write_text(json.dumps(scenario))
            done = subprocess.run([str(self.program), "run", "input.json", "--json", "--quiet",
                                   "--threads", "1", "--out", "out"],
                                  cwd=folder, capture_output=True, text=True)
            if done.returncode != 0 and not (done.returncode == UNFINISHED and "until" in scenario):
                raise RuntimeError(f"weft exited with {done.returncode}: {done.stderr}")
            with Path(folder, "out/ports.csv").open(newline="") as ports:
                return Run(json.loads(done.stdout), list(csv.DictReader(ports)))


def flows(name: str, pairs: list[tuple[int, int]], size: str, **keys: Any) -> Json:
    listed = [{"src": src, "dst": dst, "size": size} for src, dst in pairs]
    return {"name": name, "kind": "flows", "flows": listed} | keys
