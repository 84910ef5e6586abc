"""Prints the speeds of docs/performance.md and docs/engines.md. It fails if a goal is missed."""
import argparse
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import flows
import peers
import scale
from goals import Row


def main() -> int:
    def whole(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=whole)
    parser.add_argument("--htsim", type=whole, help="the folder with htsim's binaries")
    parser.add_argument("--ns3", type=whole, nargs=2, metavar=("THIRD", "CONFIG"),
                        help="ns-3 HPCC's program, and the config.txt of a case")
    parser.add_argument("--only", nargs="+", default=[], metavar="PART")
    options = parser.parse_args()
    if options.htsim and not any((options.htsim / case.peer).exists()
                                 for case in peers.HTSIM_CASES):
        parser.error(f"{options.htsim} has neither htsim_roce nor htsim_uec")
    parts: dict[str, Callable[[Path], Iterable[Row]]] = {
        "htsim": partial(peers.against_htsim, options.weft, options.htsim)}
    if options.ns3:
        parts["ns3"] = partial(peers.against_ns3, options.weft, *options.ns3)
    parts |= {part.__name__: partial(part, options.weft) for part in [flows.flows, *scale.PARTS]}
    if set(options.only) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    reached = True
    print("| Measure | Result | Goal |\n| --- | --- | --- |")
    for name in options.only or parts:
        with tempfile.TemporaryDirectory() as folder:
            for row in parts[name](Path(folder)):
                print(row, flush=True)
                reached = reached and row.reached
    return 0 if reached else 1


if __name__ == "__main__":
    raise SystemExit(main())
