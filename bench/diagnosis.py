"""Measures how often `weft diagnose` is right, and prints the result as Markdown."""
import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from diagnosis_cases import Json, Runner, Truth, any_case, make_case
from diagnosis_training import training_case

LEAST_RIGHT = 0.9
MOST_FALSE_ALARMS = 0.02


def matches(finding: Json, truth: Truth) -> bool:
    in_place = truth.place is None or sorted(finding["where"]) == sorted(truth.place)
    return in_place and finding["cause"] in truth.causes


@dataclass(frozen=True)
class Outcome:
    folder: Path
    truths: list[Truth]
    findings: list[Json]
    is_training: bool

    def count(self, cause: str) -> int:
        return sum(finding["cause"] == cause for finding in self.findings)

    @property
    def right(self) -> bool:
        if not self.truths or not self.findings:
            return not self.truths and not self.findings
        if self.is_training and self.count("slow-host") > 1:
            return False
        return any(matches(self.findings[0], truth) for truth in self.truths)

    @property
    def names_all(self) -> bool:
        return all(any(matches(finding, truth) for finding in self.findings)
                   for truth in self.truths)

    @property
    def label(self) -> str:
        if not self.truths:
            return "healthy training" if self.is_training else "healthy"
        return self.truths[0].label if len(self.truths) == 1 else "two at once"

    @property
    def verdict(self) -> str:
        if not self.findings:
            return "nothing"
        cause: str = self.findings[0]["cause"]
        misplaced = not self.right and any(cause in truth.causes for truth in self.truths)
        return f"{cause} elsewhere" if misplaced else cause


def try_case(weft: Path, root: Path, seed: int, number: int, faulty: bool,
             training: bool) -> Outcome:
    """Simulates only if the folder does not hold the case already."""
    group = ("faulty" if faulty else "healthy") + ("-training" if training else "")
    folder = root / f"{seed}-{group}-{number}"
    answer = folder / "truth.json"
    if not answer.exists():
        runner = Runner(weft, folder / "run")
        truths = make_case(training_case if training else any_case, seed, number, faulty, runner)
        for name in "telemetry", "input.json":
            (runner.folder / name).rename(folder / name)
        shutil.rmtree(runner.folder)
        answer.write_text(json.dumps([asdict(truth) for truth in truths]))
    printed = subprocess.run([str(weft), "diagnose", str(folder / "telemetry"), "--json"],
                             check=True, stdout=subprocess.PIPE).stdout
    return Outcome(folder, [Truth(**truth) for truth in json.loads(answer.read_text())],
                   json.loads(printed)["findings"], training)


def confusion_table(outcomes: list[Outcome]) -> str:
    lines = ["| Injected | Runs | First finding, where right | First finding, where wrong |",
             "| --- | --: | --- | --- |"]
    for label in dict.fromkeys(outcome.label for outcome in outcomes):
        own = [outcome for outcome in outcomes if outcome.label == label]
        cells = [", ".join(f"{verdict} {count}" for verdict, count in
                           Counter(outcome.verdict for outcome in own
                                   if outcome.right == right).most_common())
                 for right in (True, False)]
        if label == "two at once":
            cells[0] = f"one of the two {sum(outcome.right for outcome in own)}"
        lines.append(f"| {label} | {len(own)} | {cells[0]} | {cells[1]} |")
    return "\n".join(lines)


def report(faulty: list[Outcome], healthy: list[Outcome]) -> bool:
    right = sum(outcome.right for outcome in faulty)
    alarms = sum(not outcome.right for outcome in healthy)
    pairs = [outcome for outcome in faulty if len(outcome.truths) == 2]
    both = sum(outcome.names_all for outcome in pairs)
    print(f"The first finding is right in {right} of {len(faulty)} runs with faults "
          f"({right / len(faulty):.1%}).")
    print(f"There are false alarms in {alarms} of {len(healthy)} healthy runs "
          f"({alarms / len(healthy):.1%}).")
    print(f"Both faults are among the findings in {both} of {len(pairs)} runs with two.")
    return right >= LEAST_RIGHT * len(faulty) and alarms <= MOST_FALSE_ALARMS * len(healthy)


def report_training(slow: list[Outcome], healthy: list[Outcome]) -> bool:
    right = sum(outcome.right for outcome in slow)
    alarms = sum(not outcome.right for outcome in healthy)
    incasts = sum(outcome.count("incast") > 0 for outcome in slow + healthy)
    print(f"In training, the slow host and no other is named in {right} of {len(slow)} runs, and "
          f"{alarms} of {len(healthy)} healthy runs have a finding.")
    print(f"An incast is found in {incasts} of them all.")
    return (right >= LEAST_RIGHT * len(slow) and alarms <= MOST_FALSE_ALARMS * len(healthy)
            and incasts == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the built program")
    parser.add_argument("--seed", type=int, default=2001, help="tune on seeds up to 2000 only")
    parser.add_argument("--faulty", type=int, default=300, help="runs with faults")
    parser.add_argument("--healthy", type=int, default=150, help="runs without")
    parser.add_argument("--training", type=int, default=90,
                        help="training jobs with a slow host, and as many without")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once")
    parser.add_argument("--keep", type=Path,
                        help="keep the telemetry here, reuse it, and list the misses")
    arguments = parser.parse_args()
    if min(arguments.faulty, arguments.healthy) < 1:
        parser.error("--faulty and --healthy must be at least 1")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        def try_cases(count: int, faulty: bool, training: bool = False) -> list[Outcome]:
            attempt = partial(try_case, arguments.weft.resolve(), arguments.keep or Path(scratch),
                              arguments.seed, faulty=faulty, training=training)
            return list(pool.map(attempt, range(count)))

        faulty, healthy = try_cases(arguments.faulty, True), try_cases(arguments.healthy, False)
        slow, training = (try_cases(arguments.training, fault, True) for fault in (True, False))
    outcomes = faulty + slow + healthy + training
    for outcome in outcomes:
        if arguments.keep and not outcome.right:
            print(f"{outcome.folder}: {outcome.label} gave {outcome.verdict}", file=sys.stderr)
    print(confusion_table(outcomes), end="\n\n")
    met = [report(faulty, healthy), report_training(slow, training)]
    sys.exit(0 if all(met) else "the diagnosis misses its targets")


if __name__ == "__main__":
    main()
