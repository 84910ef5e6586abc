"""A published run of ib_write_bw."""
from collections.abc import Iterator

from validation.runner import Weft, flows
from validation.table import Row, Section, near

BANDWIDTH = 0.05


def rows(weft: Weft) -> Iterator[Row]:
    run = weft.run({"platform": "infiniband", "jobs": [flows("write", [(0, 1)], "200MB")],
                    "topology": {"kind": "star", "hosts": 2, "link": {"rate": "200Gbps"}}})
    yield Row("`ib_write_bw` on HDR 200: peak bandwidth", near(196.6, "Gb/s", BANDWIDTH),
              run.job["goodput_gbps"]["p01"])


SECTION = Section(
    "InfiniBand",
    "github.com/Azure/aks-rdma-infiniband, `tests/expected-output.md`.",
    rows,
    assumptions=[
        "Two hosts share one switch, payloads are 4,096 B, and one long message stands for the "
        "back-to-back writes. The row checks the header's cost, and that credits fill a link."])
