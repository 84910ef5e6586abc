"""The testbed of the DCQCN paper."""
from collections.abc import Iterator
from statistics import median

from validation.runner import SEEDS, Json, Weft, flows
from validation.table import Row, Section, at_least, at_most, near

RATE = 0.1
LINK: Json = {"rate": "40Gbps"}
SWITCH: Json = {"buffer": {"size": "12MB"}, "flow_control": {"kind": "pfc", "headroom": "22.4KB"},
                "ecn": {"min": "5KB", "max": "200KB", "probability": 0.01}}
# Four racks of 8 hosts, in two pods.
TESTBED: Json = {
    "kind": "custom", "link": LINK,
    "links": [[f"host{host}", f"tor{host // 8}"] for host in range(32)]
    + [[f"tor{tor}", f"leaf{tor // 2 * 2 + side}"] for tor in range(4) for side in (0, 1)]
    + [[f"leaf{leaf}", f"spine{spine}"] for leaf in range(4) for spine in (0, 1)]}
RECEIVER = 31
SETTLED_MS, END_MS = 100, 200
# The victim's rate jumps with the draw of paths, so five draws give no steady median.
VICTIM_SEEDS = range(1, 16)


def steady_gbps(weft: Weft, topology: Json, control: str, pairs: list[tuple[int, int]],
                seed: int = 1) -> list[float]:
    """Each endless flow's rate once the buffers have filled, from two runs of different length."""
    scenario = {"seed": seed, "topology": topology, "switch": SWITCH, "nic": {"cc": control},
                "jobs": [flows(f"flow{index}", [pair], "10GB") for index, pair in enumerate(pairs)]}
    early, late = (weft.run(scenario, until=f"{ms}ms").results["jobs"]
                   for ms in (SETTLED_MS, END_MS))
    return [(late[name]["bytes"] - early[name]["bytes"]) * 8e-6 / (END_MS - SETTLED_MS)
            for name in late]


def unfairness(weft: Weft) -> Iterator[Row]:
    pairs = [(host, RECEIVER) for host in (0, 8, 16, 24)]
    pfc, dcqcn = ([steady_gbps(weft, TESTBED, control, pairs, seed) for seed in SEEDS]
                  for control in ("none", "dcqcn-paper"))
    yield Row("Four senders, PFC alone: the most that the receiver's neighbour gets",
              near(20, "Gb/s", RATE), max(rates[-1] for rates in pfc))
    yield Row("The same: its least over the others' most", at_least(1, "times", "more than 1"),
              min(rates[-1] for rates in pfc) / max(max(rates[:-1]) for rates in pfc),
              "In 3 of the 5 draws a far sender has a link into the rack to itself, and ties")
    yield Row("The same, DCQCN: the slowest sender over the fastest",
              at_least(1 - RATE, "times", "equal shares"),
              median(min(rates) / max(rates) for rates in dcqcn))


def victim(weft: Weft) -> Iterator[Row]:
    def rate(control: str, senders: list[int]) -> float:
        pairs = [(4, 8)] + [(host, RECEIVER) for host in senders]
        return median(steady_gbps(weft, TESTBED, control, pairs, seed)[0] for seed in VICTIM_SEEDS)

    four, six = [0, 1, 2, 3], [0, 1, 2, 3, 16, 17]
    yield Row("A victim beside a 4:1 incast, PFC alone", near(10, "Gb/s", RATE), rate("none", four))
    yield Row("The same, with two more senders in another rack", near(4.5, "Gb/s", RATE),
              rate("none", six),
              "It depends on which links the two share with the others, and the testbed's hash is "
              "not known")
    yield Row("The same, DCQCN: the share that those two leave it",
              at_least(100 * (1 - RATE), "%", "unchanged"),
              100 * rate("dcqcn-paper", six) / rate("dcqcn-paper", four))


def incast(weft: Weft) -> Iterator[Row]:
    star = {"kind": "star", "hosts": 21, "link": LINK}

    def pairs(senders: int) -> list[tuple[int, int]]:
        return [(host, 20) for host in range(senders)]

    def longest_wait_us(senders: int) -> float:
        """That of single bytes, sent now and then by one more host."""
        jobs = [flows("samples", [(19, 20)], "1B", start=f"{SETTLED_MS}ms", iterations=200,
                      compute="250us")]
        if senders:
            jobs.append(flows("incast", pairs(senders), "10GB", background=True))
        run = weft.run({"topology": star, "switch": SWITCH, "nic": {"cc": "dcqcn-paper"}},
                       jobs=jobs)
        return float(run.job["packet_latency_us"]["max"])

    degrees = range(1, 20)
    yield Row("K:1 incast, K = 1 to 19: the lowest total", at_least(39, "Gb/s"),
              min(sum(steady_gbps(weft, star, "dcqcn-paper", pairs(k))) for k in degrees))
    kb_per_us = 5
    yield Row("The same: the longest queue", at_most(100, "KB"),
              (max(map(longest_wait_us, degrees)) - longest_wait_us(0)) * kb_per_us,
              "Under the published law, marking 1% at most does not hold more than a few senders. "
              "The queue rises to 200 KB, where every packet is marked")


def rows(weft: Weft) -> Iterator[Row]:
    for experiment in (unfairness, victim, incast):
        yield from experiment(weft)


SECTION = Section(
    "PFC and DCQCN",
    'Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015.',
    rows,
    assumptions=[
        "The wiring is our reading of the paper's figures: two pods of two racks and two leaves, "
        "under two spines, at 40 Gb/s. Payloads are 4,096 B and delays are weft's defaults.",
        "Endless flows stand for the repeated messages. Rates are taken from 100 to 200 ms, and "
        "the queue from the delay of 200 samples after 100 ms.",
        "Seeds 1 to 5 stand for the repeated runs, which draw new ECMP paths. A row that names no "
        "extreme gives their median, and the victim's rows take 15 seeds."])
