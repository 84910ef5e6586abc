"""Cases simple enough to work out on paper."""
import math
from collections.abc import Iterator
from statistics import mean

from validation.runner import Json, Weft, flows
from validation.table import Row, Section, near

EXACT = 1e-6
STEADY = 0.002
RANDOM = 0.05

PAIR: Json = {"kind": "star", "hosts": 2}
BYTES_PER_US = 50_000


def one_flow(weft: Weft) -> Iterator[Row]:
    way_us = 2 * 1 + 0.6 + 2 * 0.5
    yield Row("100 packets through one switch, and their ACK: (101 frames + 2 ACKs) / C + 2 x the "
              "delays", near((101 * 4178 + 2 * 86) / BYTES_PER_US + 2 * way_us, "us", EXACT),
              weft.run({"topology": PAIR, "jobs": [flows("one", [(0, 1)], "400KiB")]})
              .job["time_us"])
    for platform, header in (("roce-ecmp", 82), ("infiniband", 26), ("mrc", 162)):
        run = weft.run({"platform": platform, "topology": PAIR,
                        "jobs": [flows("long", [(0, 1)], "400MB")]})
        yield Row(f"Goodput under `{platform}`: C x 4,096 / (4,096 + {header})",
                  near(400 * 4096 / (4096 + header), "Gb/s", STEADY),
                  run.job["goodput_gbps"]["mean"])


def credits(weft: Weft) -> Iterator[Row]:
    two_rooms = {"kind": "leaf-spine", "leaves": 2, "spines": 1, "hosts_per_leaf": 1,
                 "uplink": {"delay": "50us"}}
    run = weft.run({"platform": "infiniband", "topology": two_rooms,
                    "switch": {"flow_control": {"buffer": "128KiB"}},
                    "jobs": [flows("far", [(0, 1)], "200MB")]})
    frames = 2048 // math.ceil(4122 / 64)
    yield Row(f"128 KiB of credits over 50 us between switches: {frames} frames a round trip",
              near(frames * 4096 * 8e-3 / 100, "Gb/s", 0.01), run.job["goodput_gbps"]["mean"])


def ring(weft: Weft) -> Iterator[Row]:
    run = weft.run({"topology": {"kind": "star", "hosts": 8},
                    "jobs": [{"kind": "allreduce", "size": "256MiB"}]})
    yield Row("A ring all-reduce of S on 8 hosts: 2 x 7/8 x S / goodput",
              near(2 * 7 / 8 * 2**28 * 4178 / 4096 / BYTES_PER_US, "us", 0.01),
              run.job["time_us"])


def ecmp(weft: Weft) -> Iterator[Row]:
    scenario = {"topology": {"kind": "leaf-spine", "leaves": 128, "spines": 8, "hosts_per_leaf": 8},
                "nic": {"cc": "none"}, "jobs": [{"kind": "shift", "by": 8, "size": "4KiB"}]}
    used = [int(port["tx_bytes"]) > 4096 for port in weft.run(scenario).ports
            if port["node"].startswith("leaf") and port["peer"].startswith("spine")]
    yield Row("ECMP, 8 flows on each leaf's 8 uplinks: those in use, 1 - (7/8)^8",
              near(100 * (1 - (7 / 8) ** 8), "%", RANDOM), 100 * mean(used))


def shared_buffer(weft: Weft) -> Iterator[Row]:
    run = weft.run({"topology": {"kind": "star", "hosts": 5}, "nic": {"cc": "none"},
                    "switch": {"buffer": {"size": "20MB", "alpha": 1}},
                    "jobs": [{"kind": "incast", "to": 0, "size": "20MB"}]})
    yield Row("4:1 incast under PFC in a pool of 20 MB: the queue, 4 alpha / (1 + 4 alpha) of it",
              near(16, "MB", RANDOM), run.results["counters"]["peak_queue_bytes"] / 1e6)


def fec(weft: Weft) -> Iterator[Row]:
    ber, packets = 1.5e-3, 100_000
    symbol = 1 - (1 - ber) ** 10
    codeword = sum(math.comb(544, bad) * symbol**bad * (1 - symbol) ** (544 - bad)
                   for bad in range(16, 100))
    run = weft.run({"topology": PAIR,
                    "jobs": [flows("noisy", [(0, 1)], f"{packets * 4096}B", transport="udp")],
                    "faults": [{"kind": "ber", "link": ["host0", "leaf0"], "ber": ber}]})
    yield Row("Frames lost at a BER of 1.5e-3: the binomial tail, over 2 + 4,178 / 640 codewords",
              near(100 * (1 - (1 - codeword) ** (2 + 4178 / 640)), "%", RANDOM),
              100 * run.results["counters"]["drops"] / packets)


def rows(weft: Weft) -> Iterator[Row]:
    for experiment in (one_flow, credits, ring, ecmp, shared_buffer, fec):
        yield from experiment(weft)


SECTION = Section(
    "Closed forms",
    "arithmetic, with weft's default sizes and delays and links of C = 400 Gb/s. `make test` holds "
    "many more such cases.",
    rows,
    assumptions=[
        "The first row is exact. The formulas for rates leave out the first round trip, that of "
        "the ring a hop's delay for each of its loops, and that of the buffer the headroom. ECMP "
        "and bit errors are random draws."])
