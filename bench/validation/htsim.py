"""Runs of htsim_roce on a 128-host fat tree."""
from collections.abc import Iterator
from statistics import mean

from validation.runner import SEEDS, Json, Weft, flows
from validation.table import Row, Section, between, near

TIME = 0.05
PFC: Json = {"latency": 0, "flow_control": {"kind": "pfc", "xoff": 61440, "xon": 49152}}
NIC: Json = {"latency": 0, "header": 64, "ack_every": 1, "cc": "none"}
ECMP: Json = {"topology": {"kind": "fat-tree", "k": 8}, "switch": PFC, "nic": NIC}
ADAPTIVE: Json = ECMP | {
    "switch": PFC | {"routing": {"kind": "adaptive", "grades": [20480, 40960, 81920]}},
    "nic": NIC | {"transport": "ddp"}}


def rows(weft: Weft) -> Iterator[Row]:
    def fct(scenario: Json, job: Json, seed: int = 1) -> dict[str, float]:
        return dict(weft.run(scenario, jobs=[job], seed=seed).job["fct_us"])

    yield Row("One 2 MiB flow across pods", near(55.0221, "us", 0.001),
              fct(ECMP, flows("single", [(0, 127)], "2MiB"))["max"])

    permutation = {"kind": "permutation", "size": "2MiB"}
    for name, scenario, means, maxima in [("ECMP", ECMP, (117, 139), (199, 250)),
                                          ("adaptive", ADAPTIVE, (57.1, 57.8), (58.8, 74.4))]:
        runs = [fct(scenario, permutation, seed) for seed in SEEDS]
        for figure, (low, high) in (("mean", means), ("max", maxima)):
            yield Row(f"Permutation of 2 MiB, {name}: {figure} FCT", between(low, high, "us", TIME),
                      mean(run[figure] for run in runs))

    incast = fct(ECMP, {"kind": "incast", "hosts": "1-127/2", "to": 0, "size": "2MiB"})
    yield Row("64:1 incast of 2 MiB, ECMP: mean FCT", near(2083.48, "us", TIME), incast["mean"])
    yield Row("The same: max FCT", near(2743.23, "us", TIME), incast["max"])

    pairs = [(src, (src + step) % 128) for src in range(128) for step in range(1, 128)]
    for name, scenario, longest in [("ECMP", ECMP, 252.092), ("adaptive", ADAPTIVE, 213.752)]:
        yield Row(f"All pairs, 64 KiB each, {name}: max FCT", near(longest, "us", TIME),
                  fct(scenario, flows("pairs", pairs, "64KiB"))["max"],
                  "htsim sends a 17th packet after each flow's 16, and the paths are another draw")


SECTION = Section(
    "htsim",
    "our runs of `htsim_roce` from github.com/ultraethernet/uet-htsim, commit 40ccb05, on a "
    "128-host fat tree at 400 Gb/s with PFC and no congestion control. A range spans five seeds.",
    rows,
    assumptions=[
        "The traffic is of the same kind but not the same draw. Permutations give the mean over "
        "seeds 1 to 5, and the incast's senders are the odd hosts.",
        "`ddp` stands for htsim's receiver that reorders within 64 packets."])
