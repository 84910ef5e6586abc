"""What the commands return."""
from functools import cached_property
from pathlib import Path
from typing import Any

from ._documents import Answer, Fabric, Finding, Job, LabTest, Neighbour, Parts
from ._table import Table, parse_csv

Rows = Table[dict[str, Any]]


class Result:
    """`data` is the command's whole JSON document, and `folder` holds the files that it wrote."""

    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        self.data = data
        self.folder = folder
        self.report = folder / "report.html"
        self.partial: bool = data.get("partial", False)
        self.warnings: list[str] = []

    def __repr__(self) -> str:
        return f"<weft.{type(self).__name__} in {self.folder}>"


class Run(Result):
    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.completed: bool = data["completed"]
        self.simulated_us: float = data["simulated_us"]
        self.fabric: Fabric = data["fabric"]
        self.jobs: dict[str, Job] = data.get("jobs", {})
        self.counters: dict[str, int | None] = data["counters"]
        # Read now and parsed on demand, as a later run may write to the same folder.
        self._files = {path.stem: path.read_bytes()
                       for name in ("flows", "ports", "probes", "trace")
                       for path in folder.glob(f"{name}.csv")}
        self._telemetry = {path.stem: path.read_bytes()
                           for path in sorted(folder.glob("telemetry/*.csv"))}

    @cached_property
    def flows(self) -> Rows:
        return parse_csv(self._files["flows"])

    @cached_property
    def ports(self) -> Rows:
        return parse_csv(self._files["ports"])

    @cached_property
    def probes(self) -> Rows:
        """Empty unless the scenario has `probes`."""
        return parse_csv(self._files.get("probes", b""))

    @cached_property
    def trace(self) -> Rows:
        """Empty unless the run was given `trace=JOB`."""
        return parse_csv(self._files.get("trace", b""))

    @cached_property
    def telemetry(self) -> dict[str, Rows]:
        """By the name of the file: "ports", "nics", "events" and so on."""
        return {name: parse_csv(content) for name, content in self._telemetry.items()}


class Comparison(Result):
    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.runs = parse_csv((folder / "runs.csv").read_bytes())
        best = data["fastest"]
        self.fastest: str | None = None if best is None else data["runs"][best]["name"]
        self.tied: list[str] = [run["name"] for run in data["runs"] if run.get("tied")]
        self.causes: dict[str, str | None] = {run["name"]: run.get("cause") for run in data["runs"]}


class Neighbours(Result):
    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.neighbours: Table[Neighbour] = Table(data["neighbours"])


class Designs(Result):
    """`best` is the chosen design as the JSON has it, and `set` turns the scenario into it."""

    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.designs = parse_csv((folder / "designs.csv").read_bytes())
        self.best: dict[str, Any] = {} if data["best"] is None else data["designs"][data["best"]]
        self.set: dict[str, Any] = self.best.get("set", {})


class Availability(Result):
    """The figures are those of the row that gets most work done, or None if every row failed."""

    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.goodput: float | None = data["goodput"]
        self.restarts: float | None = data["restarts"]
        self.lost_gpu_hours: float | None = data["lost_gpu_hours"]
        self.dollars: float | None = data["dollars"]
        self.best: str | None = None if data["best"] is None else data["runs"][data["best"]]["name"]
        self.runs: Rows = Table(data["runs"])
        self.causes = parse_csv((folder / "causes.csv").read_bytes())


class Diagnosis(Result):
    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.findings: Table[Finding] = Table(data["findings"], Finding.__annotations__)
        self.answers: Table[Answer] = Table(data["answers"])
        self.ports: Rows = Table(data["ports"])
        self.notes: list[str] = data["notes"]


class Lab(Result):
    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.passed: bool = data["passed"]
        self.tests: Table[LabTest] = Table(data["tests"])


class Tuning(Result):
    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.improved: bool = data["improved"]
        self.before_us: float = data["before_us"]
        self.after_us: float = data["after_us"]
        self.set: dict[str, Any] = data["set"]
        self.limits: Rows = Table(data.get("limits", []))


class Replay(Result):
    def __init__(self, data: dict[str, Any], folder: Path) -> None:
        super().__init__(data, folder)
        self.verdict: str = data["verdict"]
        self.rows: Rows = Table(data["rows"])


class Check:
    """`scenario` has every default filled in, and can be changed and run."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.fabric: Fabric = data["fabric"]
        self.parts: Parts = data["parts"]
        self.scenario: dict[str, Any] = data["scenario"]
