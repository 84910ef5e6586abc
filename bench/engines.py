"""Prints the flow engine's errors against the packet engine: engines.py build/weft [FAMILY...]"""
import argparse
import json
import math
import tempfile
from pathlib import Path
from statistics import median

from engine_cases import FAMILIES, Json, draw_scenario
from measure import measure

# The engine's constants were fitted on the seeds below this one.
FIRST_FRESH_SEED = 3000


def run(weft: Path, scenario: Json, engine: str) -> tuple[Json, float]:
    """With its CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input.json").write_text(json.dumps(scenario | {"engine": engine}))
        done = measure([str(weft), "run", "input.json", "--json", "--quiet", "--threads", "1"],
                       Path(folder))
    return json.loads(done.stdout), done.cpu_s


def compare(weft: Path, family: str, seeds: range) -> str:
    errors, margins, cpu_s = [], [], {"packet": 0.0, "flow": 0.0}
    for seed in seeds:
        time_us = {}
        for engine in cpu_s:
            results, spent = run(weft, draw_scenario(family, seed), engine)
            time_us[engine] = next(iter(results["jobs"].values()))["time_us"]
            cpu_s[engine] += spent
        errors.append(abs(time_us["flow"] / time_us["packet"] - 1))
        margins.append(results["engine"]["margin"])
    within = sum(error <= margin for error, margin in zip(errors, margins))
    return (f"| {FAMILIES[family]} | {median(errors):.1%} "
            f"| {sorted(errors)[math.ceil(0.9 * len(errors)) - 1]:.1%} | {max(errors):.0%} "
            f"| {median(margins):.1%} | {within} of {len(errors)} "
            f"| {cpu_s['packet'] / cpu_s['flow']:.0f} times |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(FAMILIES)}; all by default")
    parser.add_argument("--seeds", type=int, default=40, help="for each family")
    parser.add_argument("--first", type=int, default=FIRST_FRESH_SEED, help="the first seed")
    options = parser.parse_args()
    if set(options.families) - set(FAMILIES):
        parser.error(f"the families are {', '.join(FAMILIES)}")
    print("| Scenarios | Median error | 9 in 10 | Worst | Median margin | Within it | Cheaper |\n"
          + "| --- " * 7 + "|")
    for family in options.families or FAMILIES:
        seeds = range(options.first, options.first + options.seeds)
        print(compare(options.weft.resolve(), family, seeds), flush=True)


if __name__ == "__main__":
    main()
