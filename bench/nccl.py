"""How far weft's collectives are from published sweeps of nccl-tests: bench/nccl.py WEFT

nccl_sweeps.csv has every second size of each sweep, from 1 KiB to 4 GiB, with its source.
"""
import argparse
import csv
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from statistics import median

from validation.runner import Json, Weft

BANDS = {"To 64 KiB": 2**16, "To 4 MiB": 2**22, "To 128 MiB": 2**27, "Larger": math.inf}


@dataclass(frozen=True)
class Point:
    sweep: dict[str, str]
    size: int
    ratio: float  # simulated over measured time

    @property
    def miss(self) -> float:
        return max(self.ratio, 1 / self.ratio)

    @property
    def band(self) -> str:
        return next(name for name, top in BANDS.items() if self.size <= top)


def scenario(sweep: dict[str, str], size: int) -> Json:
    """Non-blocking rails, with nothing set but the hardware."""
    servers = int(sweep["servers"])
    topology = {"kind": "rail", "spines": min(servers, 32), "parallel": math.ceil(servers / 32),
                "link": {"rate": sweep["nic_gbps"] + "Gbps", "length": "20m"},
                "nvlink": {"domain": sweep["nvlink_domain"]}}
    keys = ("servers", "gpu", "gpus_per_server", "nics_per_server")
    return {"platform": "spectrum-x" if sweep["fabric"] == "roce" else "infiniband-ar",
            "topology": topology | {key: sweep[key] for key in keys},
            "jobs": [{"kind": sweep["collective"], "size": size}]}


def simulate(weft: Weft, engine: str, only: str) -> list[Point]:
    def point(sweep: dict[str, str], row: str) -> Point:
        size, measured_us = row.split(":")
        time_us = weft.run(scenario(sweep, int(size)), engine=engine).job["time_us"]
        return Point(sweep, int(size), time_us / float(measured_us))

    with Path(__file__).with_name("nccl_sweeps.csv").open(newline="") as file:
        rows = [(sweep, row) for sweep in csv.DictReader(file) if only in sweep["sweep"]
                for row in sweep["bytes:microseconds"].split()]
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(lambda pair: point(*pair), rows))


def print_errors(points: list[Point], group_of: Callable[[dict[str, str]], str]) -> None:
    for group in sorted({group_of(point.sweep) for point in points}):
        own = [point for point in points if group_of(point.sweep) == group]
        bands = [sorted(point.miss for point in own if band in (point.band, None))
                 for band in (*BANDS, None)]
        cells = [f"{median(misses):.2f} / {misses[math.ceil(0.9 * len(misses)) - 1]:.2f}"
                 if misses else "-" for misses in bands]
        print(f"| {group} | {len(own)} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path)
    parser.add_argument("--engine", default="flow")
    parser.add_argument("--only", default="", help="sweeps with this in their name")
    parser.add_argument("--rows", action="store_true", help="print each row's ratio too")
    options = parser.parse_args()
    points = simulate(Weft(options.weft.resolve()), options.engine, options.only)
    if options.rows:
        for name in dict.fromkeys(point.sweep["sweep"] for point in points):
            print(name, *(f"{round(math.log2(point.size))}:{point.ratio:.2f}" for point in points
                          if point.sweep["sweep"] == name))
    print(f"| Sweeps | Rows | {' | '.join(BANDS)} | All sizes |\n{'| --- ' * 7}|")
    print_errors(points, lambda sweep: "All")
    print_errors(points, lambda sweep: "Fitted" if sweep["fitted"] == "yes" else "Left out")
    print_errors(points, lambda sweep: f"`{sweep['gpu']}`")
    print_errors(points, lambda sweep: f"`{sweep['collective']}`")


if __name__ == "__main__":
    main()
