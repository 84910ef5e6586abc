"""A published sweep of NCCL's all-reduce on two servers."""
from collections.abc import Iterator

from validation.runner import Json, Weft
from validation.table import Row, Section, near

BANDWIDTH = 0.05
LATENCY = 0.25

AZURE: Json = {"platform": "infiniband-ar",
               "topology": {"kind": "rail", "servers": 2, "spines": 2, "link": {"rate": "200Gbps"},
                            "gpu": "a100"}}


def rows(weft: Weft) -> Iterator[Row]:
    def all_reduce(size: str) -> Json:
        return weft.run(AZURE, jobs=[{"kind": "allreduce", "size": size}]).job

    yield Row("All-reduce of 8 B: time", near(37.3, "us", LATENCY), all_reduce("8B")["time_us"])
    for size, gbytes in (("1MiB", 20.40), ("16MiB", 94.35), ("128MiB", 150.45), ("1GiB", 181.98)):
        yield Row(f"All-reduce of {size}: bus bandwidth", near(gbytes, "GB/s", BANDWIDTH),
                  all_reduce(size)["busbw_GBps"])


SECTION = Section(
    "NCCL",
    '"NCCL test on AKS NDmV4 VM", jingchaozhang.github.io, 2023: two servers of eight A100s with '
    "eight HDR 200 NICs each. "
    "It is one of the [sweeps](#sweeps-of-nccl-tests) to which weft's constants are fitted.",
    rows,
    assumptions=[
        "The servers are on a `rail` under `infiniband-ar`, and NCCL chose its own algorithm and "
        "protocol."])
