"""Sets weft's step times beside published ones, as Markdown: training.py build/weft [--fit]

With --fit it also fits the constants of src/workload/model/kernels.cpp anew, and predicts the runs
of each model from a fit that has seen only the other models.
"""
import argparse
import functools
import json
import math
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import training_fit
from training_runs import Json, PublishedRun, published_runs

Ratios = dict[str, float]  # weft's step over the published one, by run


def job_results(weft: Path, scenario: Json) -> Json:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(scenario, file)
        file.flush()
        done = subprocess.run([weft, "run", file.name, "--json", "--quiet", "--threads", "1"],
                              capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"weft exited with {done.returncode}: {done.stderr}")
    job: Json = json.loads(done.stdout)["jobs"]["train"]
    return job


@functools.cache
def compute_us(weft: Path, scenario_text: str) -> float:
    """With all GPUs on one NVLink, no time goes on simulating a fabric."""
    scenario = json.loads(scenario_text)
    topology = scenario["topology"]
    topology["nvlink"] = {"domain": topology["servers"] * topology["gpus_per_server"]}
    return float(job_results(weft, scenario)["compute_us"])


def step_curve(weft: Path, run: PublishedRun, job: Json) -> training_fit.StepCurve:
    """The constants stretch its computing and its bubble as they do a small copy's computing."""
    def small_us(kernels: Json) -> float:
        return compute_us(weft, json.dumps(run.in_small().scenario(kernels=kernels)))

    exposed_us: float = job["exposed_communication_us"]
    stretch: float = (job["step_time_us"] - exposed_us) / small_us({})
    return training_fit.StepCurve.measure(
        run, lambda kernels: (small_us(kernels) * stretch + exposed_us) / 1e6)


def spread(runs: list[PublishedRun], ratios: Ratios) -> str:
    errors = sorted(abs(ratios[run.name] - 1) for run in runs)
    ninth = errors[math.ceil(0.9 * len(errors)) - 1]
    return f"{statistics.median(errors):.1%} | {ninth:.1%} | {errors[-1]:.1%}"


def print_errors(runs: list[PublishedRun], columns: dict[str, Ratios]) -> None:
    print("\n| Runs | Count | Constants | Median error | Nine in ten | Largest |")
    print("| --- | --- | --- | --- | --- | --- |")
    for title, has_experts in ("Dense", False), ("Mixtures of experts", True):
        chosen = [run for run in runs if run.has_experts == has_experts]
        for constants, ratios in columns.items():
            print(f"| {title} | {len(chosen)} | {constants} | {spread(chosen, ratios)} |")


def print_scaling(runs: list[PublishedRun], ratios: Ratios) -> None:
    print("\n| One recipe at two scales | GPUs | Published | weft |\n| --- | --- | --- | --- |")
    recipes = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.gpus):
        recipes[run.recipe].append(run)
    for small, *_, large in (each for each in recipes.values() if each[0].gpus < each[-1].gpus):
        published = large.step_s / small.step_s
        print(f"| {small.name} | {small.gpus:,} to {large.gpus:,} | {published:.3f} "
              f"| {published * ratios[large.name] / ratios[small.name]:.3f} |")


def print_runs(runs: list[PublishedRun], columns: dict[str, Ratios]) -> None:
    print(f"\n| Run | Published step | {' | '.join(columns)} |\n|{' --- |' * (2 + len(columns))}")
    for run in runs:
        errors = " | ".join(f"{ratios[run.name] - 1:+.1%}" for ratios in columns.values())
        print(f"| {run.name} | {run.step_s:g} s | {errors} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the built program")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    weft, runs = options.weft.resolve(), published_runs()
    jobs = {run.name: job_results(weft, run.scenario()) for run in runs}
    ratios = {run.name: jobs[run.name]["step_time_us"] / 1e6 / run.step_s for run in runs}
    columns = {"As built in": ratios}
    if options.fit:
        curves = [step_curve(weft, run, jobs[run.name]) for run in runs]
        columns["Fitted without that model"] = training_fit.left_out_ratios(curves)
        training_fit.print_constants(training_fit.fit(curves))
    print_errors(runs, columns)
    print_scaling(runs, ratios)
    print_runs(runs, columns)


if __name__ == "__main__":
    main()
