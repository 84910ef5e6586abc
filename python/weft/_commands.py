"""The commands. A scenario is a path or a dict, and `set` maps dotted keys to values."""
import contextlib
from collections.abc import Iterable, Mapping
from typing import Any

from ._call import ask, call
from ._program import File, Scenario, Settings, as_yaml, flags, path_argument, scenario_file
from ._results import Check, Comparison, Diagnosis, Lab, Replay, Run, Tuning


def run(scenario: Scenario, *, set: Settings | None = None, out: File | None = None,
        trace: str | None = None, threads: int | None = None,
        extrapolate: bool = False, allow_unfinished: bool = False) -> Run:
    """Simulates a scenario. `trace` names a job whose packets are to be recorded."""
    arguments = flags(set, trace=trace, threads=threads) + ["--extrapolate"] * extrapolate
    with scenario_file(scenario) as path:
        return call(Run, "run", [path, *arguments], out, allow_unfinished)


def check(scenario: Scenario, *, set: Settings | None = None) -> Check:
    """Validates a scenario without simulating it."""
    with scenario_file(scenario) as path:
        return Check(ask("check", [path, *flags(set)]).data)


def compare(scenario: Scenario, vary: Mapping[str, Iterable[Any]] | None = None, *,
            set: Settings | None = None, seeds: int | None = None, job: str | None = None,
            out: File | None = None, threads: int | None = None,
            allow_unfinished: bool = False) -> Comparison:
    """Runs every combination of the values in `vary`, or else the scenario's variants."""
    arguments = flags(set, seeds=seeds, job=job, threads=threads)
    for key, values in (vary or {}).items():
        if isinstance(values, (str, Mapping)):
            raise TypeError(f"vary[{key!r}] must be a list of values, like [{values!r}]")
        arguments.append(f"--vary={key}={as_yaml(list(values))}")
    with scenario_file(scenario) as path:
        return call(Comparison, "compare", [path, *arguments], out, allow_unfinished)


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
