"""Fits the constants of weft's compute model to published steps."""
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from training_runs import Json, PublishedRun

Constants = dict[str, float]

# Each constant's first guess, and by what share it may be off. The guess for a product is 85% of
# the best that stas00/ml-engineering measured on that GPU, of any shape.
GUESSES = {
    "a100 bf16": (0.74, 0.2), "a100 attention": (0.5, 0.1), "a100 memory": (0.7, 0.2),
    "h100 bf16": (0.68, 0.2), "h100 fp8": (0.6, 0.2), "h100 attention": (0.5, 0.1),
    "h100 memory": (0.7, 0.2),
    "gb200 bf16": (0.62, 0.2), "gb200 fp8": (0.61, 0.2), "gb200 attention": (0.45, 0.1),
    "gb200 memory": (0.7, 0.2),
    "b200": (1.06, 0.2), "gb300": (1.0, 0.2),
    "operands": (0.7, 0.5), "overlap": (0.25, 0.5), "launch": (15, 0.7), "routing": (300, 0.7)}
# These have few runs, so each gets one factor on the shares at which a GB200 computes.
LIKE_GB200 = "b200", "gb300"
SHARES = "bf16", "fp8", "attention", "memory"
IN_MICROSECONDS = "launch", "routing"
# By what share software alone moves a dense model's step, and that of a mixture of experts.
SCATTER = {False: 0.05, True: 0.15}
FIRST_GUESS = {name: guess for name, (guess, _) in GUESSES.items()}


def kernels_of(gpu: str, constants: Constants) -> Constants:
    """What they mean for the keys of a job's `kernels`."""
    family, factor = ("gb200", constants[gpu]) if gpu in LIKE_GB200 else (gpu, 1)
    kernels = {key: constants[f"{family} {key}"] * (1 if key == "memory" else factor)
               for key in SHARES if f"{family} {key}" in constants}
    return kernels | {key: constants[key] for key in ("operands", "overlap", *IN_MICROSECONDS)}


def as_keys(kernels: Constants) -> Json:
    return {key: f"{value:.3f}us" if key in IN_MICROSECONDS else value
            for key, value in kernels.items()}


def cost(key: str, value: float) -> float:
    """A step grows in proportion to this, as long as the same tasks decide it."""
    return 1 / value if key in SHARES else value


@dataclass(frozen=True)
class StepCurve:
    """A run's step as a function of the constants."""
    run: PublishedRun
    at_no_cost_s: float
    slopes: dict[str, float]

    @staticmethod
    def measure(run: PublishedRun, step_s: Callable[[Json], float]) -> "StepCurve":
        first = kernels_of(run.row["gpu"], FIRST_GUESS)
        first_s = step_s(as_keys(first))
        slopes = {key: (step_s(as_keys(first | {key: 1.1 * value})) - first_s)
                  / (cost(key, 1.1 * value) - cost(key, value)) for key, value in first.items()}
        return StepCurve(run, first_s - sum(slopes[key] * cost(key, first[key]) for key in first),
                         slopes)

    def ratio(self, constants: Constants) -> float:
        kernels = kernels_of(self.run.row["gpu"], constants)
        costs = sum(slope * cost(key, kernels[key]) for key, slope in self.slopes.items())
        return (self.at_no_cost_s + costs) / self.run.step_s


def fit(curves: list[StepCurve]) -> Constants:
    """Gauss-Newton on logarithms. The runs of one recipe count as one, and outliers count less."""
    guesses, doubts = np.array(list(GUESSES.values())).T
    scatter = np.array([SCATTER[curve.run.has_experts] for curve in curves])
    recipes = [curve.run.recipe for curve in curves]
    alike = np.array([recipes.count(recipe) for recipe in recipes])
    values = guesses
    for _ in range(20):
        nudges = np.exp(1e-4 * np.eye(len(values) + 1, len(values), -1))
        tried = [dict(zip(GUESSES, (values * nudge).tolist())) for nudge in nudges]
        logs = np.log([[curve.ratio(constants) for constants in tried] for curve in curves])
        misses, slopes = logs[:, 0] / scatter, (logs[:, 1:] - logs[:, :1]) / 1e-4
        weights = 1 / np.sqrt(alike * np.hypot(1, misses))
        rows = np.vstack([slopes * (weights / scatter)[:, None], np.diag(1 / doubts)])
        wanted = np.concatenate([-misses * weights, np.log(guesses / values) / doubts])
        values = values * np.exp(np.linalg.lstsq(rows, wanted, rcond=None)[0])
    return dict(zip(GUESSES, values.tolist()))


def left_out_ratios(curves: list[StepCurve]) -> dict[str, float]:
    """Each run under a fit without any run of its model, on any GPU."""
    fits = {model: fit([curve for curve in curves if curve.run.model != model])
            for model in {curve.run.model for curve in curves}}
    return {curve.run.name: curve.ratio(fits[curve.run.model]) for curve in curves}


def print_constants(constants: Constants) -> None:
    keys = list(kernels_of("h100", constants))
    print(f"| GPU | {' | '.join(keys)} |\n|{' --- |' * (1 + len(keys))}")
    for gpu in "a100", "h100", "b200", "gb200", "gb300":
        kernels = kernels_of(gpu, constants)
        cells = [f"{kernels[key]:.3g}" if key in kernels else "" for key in keys]
        print(f"| {gpu} | {' | '.join(cells)} |")
