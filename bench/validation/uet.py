"""Runs of htsim_uec on fat trees of 128 and 1,024 hosts."""
from collections.abc import Iterator
from statistics import mean

from validation.runner import SEEDS, Json, Weft, flows
from validation.table import UNEXPLAINED, Row, Section, near

TIME = 0.05
UET: Json = {"platform": "uet", "switch": {"latency": 0}, "nic": {"latency": 0}}
PERMUTATION: Json = {"kind": "permutation", "size": "2MiB"}
INCAST: Json = {"kind": "incast", "hosts": "1-127/2", "to": 0, "size": "2MiB"}
ALL_PAIRS = [(src, dst) for src in range(128) for dst in range(128) if src != dst]
FIGURES = ("min", "mean", "p99", "max")


def rows(weft: Weft) -> Iterator[Row]:
    def run(k: int, job: Json, seed: int = 1) -> Json:
        return weft.run(UET, topology={"kind": "fat-tree", "k": k}, jobs=[job], seed=seed).results

    def fct(results: Json, figure: str) -> float:
        job, = results["jobs"].values()
        return float(job["fct_us"][figure])

    def compare(name: str, runs: list[Json], *times_us: float,
                if_min_missed: str = UNEXPLAINED) -> Iterator[Row]:
        for figure, time_us in zip(FIGURES, times_us):
            yield Row(f"{name if figure == FIGURES[0] else 'The same'}: {figure} FCT",
                      near(time_us, "us", TIME), mean(fct(results, figure) for results in runs),
                      if_min_missed if figure == "min" else UNEXPLAINED)

    yield Row("One 2 MiB flow across pods", near(55.0221, "us", 0.001),
              fct(run(8, flows("single", [(0, 127)], "2MiB")), "max"))
    yield from compare("Permutation of 2 MiB, 128 hosts",
                       [run(8, PERMUTATION, seed) for seed in SEEDS],
                       46.8429, 61.0103, 64.887, 65.2006)
    yield from compare("Permutation of 2 MiB, 1,024 hosts", [run(16, PERMUTATION)],
                       46.8614, 62.6027, 66.9837, 69.088)
    incasts = [run(8, INCAST, seed) for seed in SEEDS]
    yield from compare("64:1 incast of 2 MiB", incasts, 873.065, 2360.8522, 2777.37, 2777.37,
                       if_min_missed="The luckiest of 64 senders varies widely from seed to seed, "
                       "and htsim's figure is one draw")
    yield Row("The same: packets trimmed", near(13978, "", 0.25),
              mean(results["counters"]["trims"] for results in incasts))
    yield from compare("All pairs, 64 KiB each", [run(8, flows("pairs", ALL_PAIRS, "64KiB"))],
                       152.835, 179.9692, 186.538, 189.843,
                       if_min_missed="The luckiest of 16,256 flows depends on the order in which a "
                       "NIC serves its 127 connections, which weft does not take from htsim")


SECTION = Section(
    "Ultra Ethernet in htsim",
    "our runs of `htsim_uec` from github.com/ultraethernet/uet-htsim, commit 40ccb05, on fat trees "
    "at 400 Gb/s with NSCC, trimming and `mixed` spraying, one seed each. weft runs `uet`, with no "
    "delay in switches and NICs.",
    rows,
    assumptions=[
        "The traffic is of the same kind but not the same draw. The incast's senders are the odd "
        "hosts. It and the 128-host permutation give the mean over seeds 1 to 5.",
        "The count of trims gets the tolerance of a peak queue."])
