"""The commands. A scenario is a path or a dict, and `set` maps dotted keys to values."""
import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, Literal, overload

from ._call import ask, call
from ._program import File, Scenario, Settings, as_yaml, flags, path_argument, scenario_file
from ._results import (Availability, Check, Comparison, Designs, Diagnosis, Lab, Neighbours, Replay,
                       Run, Tuning)

Vary = Mapping[str, Iterable[Any]]


def _vary_flags(vary: Vary | None) -> list[str]:
    for key, values in (vary or {}).items():
        if isinstance(values, (str, Mapping)):
            raise TypeError(f"vary[{key!r}] must be a list of values, like [{values!r}]")
    return [f"--vary={key}={as_yaml(list(values))}" for key, values in (vary or {}).items()]


def run(scenario: Scenario, *, set: Settings | None = None, out: File | None = None,
        trace: str | None = None, threads: int | None = None,
        extrapolate: bool = False, allow_unfinished: bool = False) -> Run:
    """Simulates a scenario. `trace` names a job whose packets are to be recorded."""
    arguments = flags(set, trace=trace, threads=threads) + ["--extrapolate"] * extrapolate
    with scenario_file(scenario) as path:
        return call(Run, "run", [path, *arguments], out, allow_unfinished)


def check(scenario: Scenario, *, set: Settings | None = None, out: File | None = None) -> Check:
    """Validates a scenario and counts its parts. With `out`, it writes a report on them there."""
    with scenario_file(scenario) as path:
        return Check(ask("check", [path, *flags(set, out=out)]).data)


@overload
def compare(scenario: Scenario, vary: Vary | None = None, *, neighbours: Literal[False] = False,
            set: Settings | None = None, seeds: int | None = None, job: str | None = None,
            out: File | None = None, threads: int | None = None,
            allow_unfinished: bool = False) -> Comparison: ...


@overload
def compare(scenario: Scenario, vary: Vary | None = None, *, neighbours: Literal[True],
            set: Settings | None = None, seeds: int | None = None, job: str | None = None,
            out: File | None = None, threads: int | None = None,
            allow_unfinished: bool = False) -> Neighbours: ...


def compare(scenario: Scenario, vary: Vary | None = None, *, neighbours: bool = False,
            set: Settings | None = None, seeds: int | None = None, job: str | None = None,
            out: File | None = None, threads: int | None = None,
            allow_unfinished: bool = False) -> Comparison | Neighbours:
    """Runs every combination of the values in `vary`, or else the scenario's variants.

    With `neighbours`, it times each job against itself alone instead.
    """
    arguments = flags(set, seeds=seeds, job=job, threads=threads) + _vary_flags(vary)
    with scenario_file(scenario) as path:
        if neighbours:
            return call(Neighbours, "compare", [path, "--neighbours", *arguments], out,
                        allow_unfinished)
        return call(Comparison, "compare", [path, *arguments], out, allow_unfinished)


def design(scenario: Scenario, vary: Vary | None = None, *, within: str | float | None = None,
           gpus: int | None = None, planes: Iterable[int] | None = None, variants: bool = False,
           set: Settings | None = None, seeds: int | None = None, job: str | None = None,
           out: File | None = None, threads: int | None = None) -> Designs:
    """Finds the cheapest fabric that is `within` a share of the fastest, like "3%" or 0.03."""
    arguments = flags(set, within=within, gpus=gpus, seeds=seeds, job=job, threads=threads,
                      planes=None if planes is None else ",".join(map(str, planes)))
    arguments += _vary_flags(vary) + ["--variants"] * variants
    with scenario_file(scenario) as path:
        return call(Designs, "design", [path, *arguments], out)


def availability(scenario: Scenario, vary: Vary | None = None, *, days: float | None = None,
                 samples: int | None = None, variants: bool = False, set: Settings | None = None,
                 job: str | None = None, out: File | None = None, threads: int | None = None,
                 allow_unfinished: bool = False) -> Availability:
    """Prices what failures and checkpoints take from a job over so many days."""
    arguments = flags(set, days=days, samples=samples, job=job, threads=threads)
    arguments += _vary_flags(vary) + ["--variants"] * variants
    with scenario_file(scenario) as path:
        return call(Availability, "availability", [path, *arguments], out, allow_unfinished)


def diagnose(*sources: Run | File, interval: str | None = None, fabric: Scenario | None = None,
             prometheus: str | None = None, start: str | float | None = None,
             end: str | float | None = None, match: str | None = None,
             timeout: str | None = None, out: File | None = None) -> Diagnosis:
    """Names the cause of a slowdown from a run, its folder, or real counters and logs.

    `start` and `end` bound the range that is read from the server at `prometheus`.
    """
    paths = [path_argument(source.folder if isinstance(source, Run) else source)
             for source in sources]
    with contextlib.nullcontext() if fabric is None else scenario_file(fabric) as path:
        arguments = flags(None, interval=interval, fabric=path, prometheus=prometheus, match=match,
                          timeout=timeout, **{"from": start, "to": end})
        return call(Diagnosis, "diagnose", [*paths, *arguments], out)


def lab(*tests: str, fabric: Scenario | None = None, set: Settings | None = None,
        out: File | None = None, threads: int | None = None) -> Lab:
    """Runs the named validation tests, or all. A test that fails raises nothing: see `passed`."""
    with contextlib.nullcontext() if fabric is None else scenario_file(fabric) as path:
        return call(Lab, "lab", [*flags(set, fabric=path, threads=threads), *tests], out)


def tune(scenario: Scenario, *, set: Settings | None = None, budget: int | None = None,
         seeds: int | None = None, job: str | None = None, out: File | None = None,
         threads: int | None = None, max_latency: str | None = None,
         max_queue: str | None = None, max_slowdown: str | None = None) -> Tuning:
    """Searches ECN and congestion-control settings. The result's `set` is fit for `run`.

    Each limit is a rise, like "25%". The first two may also be a time and a size.
    """
    arguments = flags(set, budget=budget, seeds=seeds, job=job, threads=threads,
                      max_latency=max_latency, max_queue=max_queue, max_slowdown=max_slowdown)
    with scenario_file(scenario) as path:
        return call(Tuning, "tune", [path, *arguments], out)


def replay(log: File, fabric: Scenario | None = None, *, baseline: File | None = None,
           set: Settings | None = None, max_size: str | int | None = None,
           hosts: str | None = None, collective: str | None = None, out: File | None = None,
           threads: int | None = None) -> Replay:
    """Sets an nccl-tests log beside a simulation of its rows, or beside a `baseline` log."""
    arguments = flags(set, baseline=None if baseline is None else path_argument(baseline),
                      max_size=max_size, hosts=hosts, collective=collective, threads=threads)
    with contextlib.nullcontext() if fabric is None else scenario_file(fabric) as path:
        return call(Replay, "replay", [path_argument(log), *flags(fabric=path), *arguments], out)


def import_files(*files: File, set: Settings | None = None) -> dict[str, Any]:
    """One scenario made from other tools' files, with every default filled in."""
    return ask("import", [*map(path_argument, files), *flags(set)]).data
