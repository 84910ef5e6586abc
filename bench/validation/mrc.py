"""The three testbeds of the MRC paper."""
from collections.abc import Iterator
from statistics import harmonic_mean, median

from validation.runner import SEEDS, Json, Weft, flows
from validation.table import Row, Section, at_least, at_most, between, near

BANDWIDTH = 0.05
LATENCY = 0.25
ROUGH = 0.25
UNHARMED = 100 * (1 - BANDWIDTH)
QUICK_REPAIR = ("A gap costs weft's NIC only a round trip of resends, and collisions already slow "
                "this ring. The real NIC's time to recover is not known")

MRC: Json = {"platform": "mrc"}
DCQCN: Json = {"platform": "roce-ecmp"}
PFC_ALONE: Json = DCQCN | {"nic": {"cc": "none"}}
# 8 planes of 32 spines give each of a connection's 256 entropy values a path of its own.
EIGHT_PLANES: Json = MRC | {
    "topology": {"kind": "leaf-spine", "leaves": 2, "spines": 32, "hosts_per_leaf": 2, "planes": 8,
                 "link": {"rate": "100Gbps"}}}
SIXTEEN: Json = {"kind": "leaf-spine", "leaves": 4, "spines": 4, "hosts_per_leaf": 4}
SIXTY_FOUR: Json = {"kind": "leaf-spine", "leaves": 4, "spines": 16, "hosts_per_leaf": 16}
MRC_64: Json = MRC | {"topology": SIXTY_FOUR | {"planes": 4, "link": {"rate": "100Gbps"}}}
ROCE_64: Json = DCQCN | {"topology": SIXTY_FOUR}


def iteration_gbps(job: Json) -> list[float]:
    """The rate of each iteration of a job that has one flow."""
    times = job["iterations_us"]
    return [job["bytes"] / len(times) * 8e-3 / time for time in times]


def point_to_point(weft: Weft) -> Iterator[Row]:
    def write(to: int, size: str, qps: int) -> Json:
        return weft.run(EIGHT_PLANES, jobs=[flows("write", [(0, to)], size, qps=qps)]).job

    for where, to, latency in (("on one leaf", 1, 5.09), ("across spines", 2, 6.54)):
        yield Row(f"8 x 100G, 4 QPs, {where}: bandwidth", near(770, "Gb/s", BANDWIDTH),
                  iteration_gbps(write(to, "400MB", 4))[0])
        yield Row(f"A 2 B write {where}: half its time", near(latency, "us", LATENCY),
                  write(to, "2B", 1)["fct_us"]["max"] / 2,
                  "The delays are weft's defaults, which leave out the host's PCIe and software")


def failures(weft: Weft) -> Iterator[Row]:
    def stream(*faults: Json) -> tuple[float, float, float]:
        """The rate before and after the faults, and when the first one's losses were repaired."""
        run = weft.run(
            EIGHT_PLANES, jobs=[flows("stream", [(0, 2)], "100MB", qps=4, iterations=8)],
            faults=[{"name": f"fault{index}", "at": "1500us"} | fault
                    for index, fault in enumerate(faults)])
        rates = iteration_gbps(run.job)
        return rates[0], rates[-1], run.results["faults"]["fault0"]["recovery_us"]

    def nic_links(count: int) -> list[Json]:
        return [{"kind": "link-down", "link": ["host2", f"p{plane}-leaf1"]}
                for plane in range(count)]

    before, after, recovery_us = stream(*nic_links(1))
    yield Row("One of a NIC's 8 links down: bandwidth left", near(87.5, "%", BANDWIDTH),
              100 * after / before)
    yield Row("The same: time until all losses are repaired",
              at_most(1000, "ms", "a stall under 1 s"), recovery_us / 1000)
    before, after, _ = stream(*nic_links(4))
    yield Row("Four of them down: bandwidth left", near(50, "%", BANDWIDTH), 100 * after / before)
    before, after, _ = stream({"kind": "switch-down", "switch": "p0-leaf1"})
    yield Row("A leaf down: bandwidth lost", near(100, "Gb/s", BANDWIDTH), before - after,
              "A plane carries 96 Gb/s of payload at most, and the published figure is a round one")

    in_turn = [{"kind": "link-down", "link": ["p0-leaf0", f"p0-spine{spine}"],
                "at": f"{1500 + 200 * spine}us"} for spine in range(20)]
    lossy = {"kind": "loss", "link": ["p0-leaf0", "p0-spine0"], "probability": 0.2}
    cases: list[tuple[str, list[Json]]] = [
        ("20 uplinks down in turn", in_turn),
        ("A spine down", [{"kind": "switch-down", "switch": "p0-spine0"}]),
        ("20% loss on one path", [lossy])]
    for name, faults in cases:
        before, after, _ = stream(*faults)
        yield Row(f"{name}: bandwidth left", at_least(UNHARMED, "%", "little or no change"),
                  100 * after / before)


def incast(weft: Weft) -> Iterator[Row]:
    def victim(platform: Json, senders: range, qps: int = 1, seed: int = 1) -> list[float]:
        jobs = [flows("victim", [(11, 1)], "20MB", qps=qps, iterations=20, start="10ms")]
        if senders:
            jobs.append(flows("incast", [(host, 0) for host in senders], "100GB", qps=qps,
                              background=True))
        return iteration_gbps(weft.run(platform, topology=SIXTEEN, jobs=jobs, seed=seed).job)

    seven = range(4, 11)

    def mean_gbps(platform: Json) -> float:
        return median(harmonic_mean(victim(platform, seven, seed=seed)) for seed in SEEDS)

    def share_left(platform: Json) -> float:
        return 100 * mean_gbps(platform) / harmonic_mean(victim(platform, range(0)))

    senders = weft.run(MRC, topology=SIXTEEN, until="20ms",
                       jobs=[flows(f"flow{host}", [(host, 0)], "100GB") for host in seven])
    sent = [job["bytes"] for job in senders.results["jobs"].values()]
    yield Row("7:1 incast, MRC: the slowest sender over the fastest",
              at_least(0.9, "times", "even shares"), min(sent) / max(sent),
              "The last hop does not mark, so only trims and delay even out the senders. With "
              "`ecn.last_hop: true` weft gives 0.91")
    yield Row("The same: what a victim keeps", at_least(UNHARMED, "%", "unharmed"), share_left(MRC))
    yield Row("The same, DCQCN, 1 QP: what it loses", near(25, "%", ROUGH), 100 - share_left(DCQCN),
              "It depends on the draw of paths and on DCQCN's settings, and the testbed's are "
              "not known")
    yield Row("The same, DCQCN, 8 QPs: its deepest dip", near(100, "Gb/s", ROUGH),
              median(min(victim(DCQCN, seven, 8, seed)) for seed in SEEDS),
              "PFC still pauses the fabric when the victim starts, as DCQCN does not hold 56 queue "
              "pairs. The testbed's tuning and buffers are not known")
    yield Row("The same, PFC alone: its rate", between(30, 100, "Gb/s", BANDWIDTH),
              mean_gbps(PFC_ALONE),
              "It depends on which flows share the victim's links: four draws of paths give 10 to "
              "24 Gb/s, and the fifth spares it")


def collisions(weft: Weft) -> Iterator[Row]:
    def slowest(platform: Json) -> float:
        jobs = [flows("pairs", [(host, host + 8) for host in range(8)], "200MB")]
        return float(median(
            weft.run(platform, topology=SIXTEEN, jobs=jobs, seed=seed).job["goodput_gbps"]["p01"]
            for seed in SEEDS))

    yield Row("8 hosts to 8, MRC: the slowest flow", near(390, "Gb/s", 0.02), slowest(MRC))
    yield Row("The same, RoCE", between(133, 200, "Gb/s", BANDWIDTH), slowest(DCQCN),
              "DCQCN leaves the shared link partly idle: with `cc: none` the five draws give 131 "
              "or 196 Gb/s")


def collectives(weft: Weft) -> Iterator[Row]:
    def bandwidth(platform: Json, job: Json, loss: float = 0) -> float:
        planes = [f"p{plane}-" for plane in range(platform["topology"].get("planes", 0))] or [""]
        faults = [{"name": f"{plane}loss{host}", "kind": "loss", "probability": loss,
                   "link": [f"host{host}", f"{plane}leaf{host // 16}"], "one_way": True}
                  for plane in planes for host in range(64) if loss]
        return float(weft.run(platform, jobs=[job], faults=faults).job["busbw_GBps"])

    ring = {"kind": "allreduce", "size": "128MiB", "hosts": [f"{i}-63/16" for i in range(16)]}
    mrc, roce = bandwidth(MRC_64, ring), bandwidth(ROCE_64, ring | {"qps": 16})
    yield Row("Ring all-reduce on 64 NICs: 1 MRC QP over 16 RoCE QPs",
              at_least(1, "times", "more than 1"), mrc / roce)
    yield Row("The same: 1 RoCE QP over 1 MRC QP", near(0.5, "times", ROUGH),
              bandwidth(ROCE_64, ring) / mrc,
              "Our ring sends all 64 flows over the spines, and runs at the pace of the worst "
              "collision. The testbed's wiring and rank order are not known")
    large = ring | {"size": "512MiB", "channels": 8}
    mrc_large = bandwidth(MRC_64, large)
    yield Row("The same, 0.1% loss: what MRC keeps", at_least(90, "%", "barely affected"),
              100 * bandwidth(MRC_64, large, 0.001) / mrc_large)
    yield Row("The same: what RoCE keeps", at_most(50, "%", "poor"),
              100 * bandwidth(ROCE_64, ring | {"qps": 16}, 0.001) / roce, QUICK_REPAIR)
    yield Row("The same, 1% loss: what MRC keeps", near(33, "%", ROUGH),
              100 * bandwidth(MRC_64, large, 0.01) / mrc_large,
              "Other channels fill the link while one waits for a repair, and a resend costs "
              "weft's NIC no extra time. What limits the real NIC is not published")
    yield Row("The same: what RoCE keeps", at_most(10, "%", "unusable"),
              100 * bandwidth(ROCE_64, ring | {"qps": 16}, 0.01) / roce, QUICK_REPAIR)

    for size, target in (("256MiB", at_least(90, "%", "hardly hurt")),
                         ("1MiB", at_most(50, "%", "badly hurt"))):
        job = {"kind": "alltoall", "size": size}
        yield Row(f"All-to-all of {size}, 0.1% loss: what RoCE keeps", target,
                  100 * bandwidth(ROCE_64, job, 0.001) / bandwidth(ROCE_64, job),
                  "A loss at a message's end waits for the first timeout of 1 ms, and the job "
                  "needs only 6 ms")


def rows(weft: Weft) -> Iterator[Row]:
    for experiment in (point_to_point, failures, incast, collisions, collectives):
        yield from experiment(weft)


SECTION = Section(
    "MRC",
    'Araujo et al., "Resilient AI Supercomputer Networking using MRC and SRv6", arXiv:2605.04333. '
    "The figures are second-hand, from a translation without the plots. RoCE is ECMP with PFC and "
    "DCQCN.",
    rows,
    assumptions=[
        "The testbeds' congestion settings are not known, so NSCC has htsim's and DCQCN has "
        "mlx5's. Delays, buffers and timeouts are weft's defaults, and payloads are 4,096 B.",
        "Where the paper has words and no number, the accepted bound is our reading of them. A "
        "rough figure (about a half or a third in the ring, the victim's loss and dip) gets a "
        "tolerance of 25%. Colliding RoCE flows are published as a third or a half of line rate. "
        "The 390 Gb/s gets 2%: with 162 B of headers a 400G link carries 384.8 at most.",
        "The 8 x 100G fabric has 2 leaves and 32 spines in each plane, and carries one stream. "
        "Long messages stand for back-to-back writes of 32 KB.",
        "Faults hit a stream of eight 100 MB messages during the second, and we compare the last "
        "with the first. The NIC links and the leaf are the receiver's. The 20 uplinks are one "
        "leaf's, and fail 200 us apart. Loss on one leaf-spine link stands for loss on one "
        "entropy value.",
        "The incast and the 8 pairs run on the published 4 leaves of 4 hosts under 4 spines. The "
        "victim's sender shares a leaf with three of the incast's. It starts 10 ms after them, "
        "and sends twenty messages of 20 MB; a dip is the slowest of them. The victim's and the "
        "pairs' rows give the median of seeds 1 to 5. The victim's rate varies widely with the "
        "draw.",
        "The 64 NICs sit on 4 leaves under 16 spines, in four planes of 100G for MRC and one of "
        "400G for RoCE. The all-reduce is of 128 MiB, and every hop of its ring crosses the "
        "spines. Packets are lost on their first link. RoCE has 16 QPs in the ring under loss, "
        "and 1 in the all-to-all.",
        "MRC's figures under loss are published for large messages, so those two rows reduce "
        "512 MiB over 8 channels, each with its own QP. The testbed's channels are not known, and "
        "the result depends on them: a ring of 128 MiB on one channel waits for each repair, and "
        "keeps only 29 GB/s at 0.1% loss."],
    not_set_up=[
        "NCCL send/receive on 42,000 GPUs (up to 92 GB/s for each NIC), the transceiver that "
        "flapped in a job on 50,000, and the spine that fell silent under 75,000. Their fabrics "
        "and traffic are not known.",
        "The bypass of a failed path in tens of microseconds. The paper states it, but none of "
        "its measurements resolves such times."])
