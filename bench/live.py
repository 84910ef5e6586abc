"""Sets live times beside simulated ones, as Markdown: live.py build/weft"""
import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from validation.runner import Json

TOPOLOGY = {"kind": "leaf-spine", "leaves": 2, "spines": 4, "hosts_per_leaf": 4}
PLATFORMS = ["roce-ecmp", "spectrum-x", "mrc"]
JOBS: dict[str, Json] = {
    "Permutation": {"kind": "permutation", "size": "2MB"},
    "Incast": {"kind": "incast", "to": 7, "size": "500KB"},
    "All-reduce": {"kind": "allreduce", "size": "2MiB"},
}


def results_of(weft: Path, command: str, scenario: Json, *flags: str) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.json")
        path.write_text(json.dumps(scenario))
        done = subprocess.run([str(weft), command, str(path), "--json", "--quiet", *flags],
                              stdout=subprocess.PIPE, check=True)
    results: Json = json.loads(done.stdout)
    return results


def job_time(results: Json) -> float:
    job, = results["jobs"].values()
    return float(job["time_us"])


def live_cells(results: Json, simulated: float) -> list[str]:
    live = results["live"]
    return [f"{job_time(results):.2f} ({job_time(results) / simulated:.3f})",
            f"{live['slowdown']:,.0f}", f"{live['late_datagrams'] / live['datagrams']:.1%}"]


def row(weft: Path, job: str, platform: str) -> list[str]:
    scenario = {"platform": platform, "topology": TOPOLOGY, "jobs": [JOBS[job]]}
    simulated = job_time(results_of(weft, "run", scenario))
    return [job, f"`{platform}`", f"{simulated:.2f}",
            *live_cells(results_of(weft, "live", scenario), simulated),
            *live_cells(results_of(weft, "live", scenario, "--free-running"), simulated)]


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the built program")
    weft = parser.parse_args().weft
    if not weft.is_file():
        parser.error(f"{weft} does not exist; run make first")
    heading = ["Job", "Platform", "Simulated, us", "Live, us (ratio)", "Slowdown", "Late",
               "Free-running, us (ratio)", "Slowdown", "Late"]
    print_row(heading)
    print_row(["---"] * len(heading))
    for job in JOBS:
        for platform in PLATFORMS:
            print_row(row(weft.resolve(), job, platform))


if __name__ == "__main__":
    main()
