"""NVIDIA's measurements of Spectrum-X, and of ECMP with DCQCN on the same fabric."""
from collections import Counter
from collections.abc import Iterator

from validation.runner import Json, Run, Weft, flows
from validation.table import Row, Section, at_least, at_most, between, near

BANDWIDTH = 0.05
LATENCY = 0.25

FABRIC: Json = {"kind": "leaf-spine", "leaves": 8, "spines": 8, "hosts_per_leaf": 8}
WIDE_FABRIC: Json = FABRIC | {"leaves": 2, "hosts_per_leaf": 64, "parallel": 8}
LINK_PAYLOAD_GBPS = 400 * 4096 / (4096 + 98)
SPECTRUM_X: Json = {"platform": "spectrum-x", "topology": FABRIC, "nic": {"header": 98}}
BASELINE: Json = {"platform": "roce-ecmp", "topology": FABRIC}
PLANES: Json = SPECTRUM_X | {
    "topology": {"kind": "leaf-spine", "leaves": 3, "spines": 2, "parallel": 4, "hosts_per_leaf": 8,
                 "planes": 4, "link": {"rate": "200Gbps"}}}
BISECTION: Json = {"kind": "shift", "by": 32, "size": "100MB"}
CONVERGED = "200ms"


def bisection(weft: Weft) -> Iterator[Row]:
    healthy = weft.run(SPECTRUM_X, jobs=[BISECTION]).job
    yield Row("64 nodes, all traffic over the spines: p01 bandwidth", near(377, "Gb/s", BANDWIDTH),
              healthy["goodput_gbps"]["p01"])
    yield Row("The same: p99 latency", near(14.97, "us", LATENCY),
              healthy["packet_latency_us"]["p99"],
              "weft's 7.1 us through empty queues is our assumption, and its senders keep almost "
              "no queue at full load")


def capacity_bound(run: Run, fabric: Json) -> float:
    """A host's share, in Gb/s of payload, of the paths left between the worst pair of leaves."""
    live = Counter((port["node"], port["peer"]) for port in run.ports if int(port["tx_packets"]))
    leaves: int = fabric["leaves"]
    paths = min(sum(min(live[f"leaf{leaf}", f"spine{spine}"],
                        live[f"spine{spine}", f"leaf{(leaf + leaves // 2) % leaves}"])
                    for spine in range(fabric["spines"])) for leaf in range(leaves))
    return float(paths * LINK_PAYLOAD_GBPS / fabric["hosts_per_leaf"])


def lost_links(weft: Weft) -> Iterator[Row]:
    at_random = [{"kind": "link-down", "links": {"share": 0.1}}]
    evenly = [{"name": f"cut{leaf}{spine}", "kind": "link-down", "index": 0,
               "link": [f"leaf{leaf}", f"spine{spine}"]} for leaf in range(2) for spine in range(6)]
    cases: list[tuple[str, Json, list[Json]]] = [
        ("6 of each leaf's 64 uplinks down", WIDE_FABRIC, evenly),
        ("10% of fabric links down at random, 64 uplinks a leaf", WIDE_FABRIC, at_random),
        ("The same with 8 uplinks a leaf", FABRIC, at_random)]
    for name, fabric, faults in cases:
        hosts = fabric["leaves"] * fabric["hosts_per_leaf"]
        run = weft.run(SPECTRUM_X, topology=fabric, faults=faults,
                       jobs=[BISECTION | {"by": hosts // 2, "start": CONVERGED}])
        goodput, bound = run.job["goodput_gbps"], capacity_bound(run, fabric)
        yield Row(f"{name}: p01 bandwidth", near(335.31, "Gb/s", BANDWIDTH), goodput["p01"],
                  "No routing could reach it: the paths left between the worst pair of leaves "
                  f"allow {bound:.0f} Gb/s a host, and weft's p01 is {goodput['p01'] / bound:.0%} "
                  "of that")
        yield Row("The same: p99 latency", near(15.96, "us", LATENCY),
                  run.job["packet_latency_us"]["p99"])


def part_load(weft: Weft) -> Iterator[Row]:
    limits = [{"name": f"limit{host}", "kind": "link-slow", "factor": 0.75, "one_way": True,
               "link": [f"host{host}", f"leaf{host // 8}"]} for host in range(64)]
    adaptive, baseline = (
        weft.run(platform, jobs=[BISECTION], faults=limits).job["packet_latency_us"]["p99"]
        for platform in (SPECTRUM_X, BASELINE))
    yield Row("300 Gb/s offered: p99 latency", between(8, 9, "us", LATENCY), adaptive)
    yield Row("The same, baseline", between(13, 22, "us", LATENCY), baseline,
              "Colliding flows keep their queues near DCQCN's upper threshold of 1.5 MB, or 30 us. "
              "The testbed's thresholds are not known")


def all_to_all(weft: Weft) -> Iterator[Row]:
    def bus_bandwidth(platform: Json, *jobs: Json) -> float:
        return float(weft.run(platform, jobs=jobs).job["busbw_GBps"])

    everyone = {"kind": "alltoall", "size": "256MiB"}
    yield Row("All-to-all on a quiet fabric", near(49.3, "GB/s", BANDWIDTH),
              bus_bandwidth(SPECTRUM_X, everyone))
    yield Row("The same, baseline", near(43, "GB/s", BANDWIDTH), bus_bandwidth(BASELINE, everyone),
              "DCQCN still leaves links idle after it cuts. With `cc: none` weft gives 42.2 GB/s, "
              "and the testbed's tuning is not known")

    victim = {"name": "victim", "kind": "alltoall", "hosts": "0-63/4", "size": "128MiB"}
    noise = {"name": "noise", "kind": "alltoall", "size": "16GiB", "background": True,
             "hosts": [host for host in range(64) if host % 4]}
    yield Row("16 nodes beside 48 noisy ones: share of their quiet bandwidth",
              at_least(95, "%", "almost no loss"),
              100 * bus_bandwidth(SPECTRUM_X, victim, noise) / bus_bandwidth(SPECTRUM_X, victim))
    yield Row("The same, baseline: bandwidth", at_most(10.9, "GB/s"),
              bus_bandwidth(BASELINE, victim, noise),
              "The victims lose over half of their rate in weft, and three quarters on the "
              "testbed, whose placement and noise are not known")


def lost_plane(weft: Weft) -> Iterator[Row]:
    run = weft.run(PLANES, jobs=[flows("stream", [(0, 8)], "100MB", iterations=12)],
                   faults=[{"name": "cut", "kind": "link-down", "link": ["host8", "p0-leaf1"],
                            "at": "1500us"}])
    times = run.job["iterations_us"]
    yield Row("One of four planes lost: bandwidth left", near(75, "%", BANDWIDTH),
              100 * times[0] / times[-1])
    yield Row("The same: time until all losses are repaired", at_most(3, "ms"),
              run.results["faults"]["cut"]["recovery_us"] / 1000)


def uneven_planes(weft: Weft) -> Iterator[Row]:
    pairs = [(host, host + 8 * leaf) for host in range(8) for leaf in (1, 2)]
    jobs = [flows("one-to-many", pairs, "200MB", start=CONVERGED)]
    cuts = [{"name": f"cut{plane}{spine}", "kind": "link-down", "index": "1-3",
             "link": [f"p{plane}-leaf{plane + 1}", f"p{plane}-spine{spine}"]}
            for plane in (0, 1) for spine in (0, 1)]
    yield Row("One-to-many over four planes", near(94.5, "GB/s", BANDWIDTH),
              weft.run(PLANES, jobs=jobs).job["algbw_GBps"])
    yield Row("The same, two leaves cut to a quarter of their uplinks",
              near(93.7, "GB/s", BANDWIDTH),
              weft.run(PLANES, jobs=jobs, faults=cuts).job["algbw_GBps"])


def rows(weft: Weft) -> Iterator[Row]:
    for experiment in (bisection, lost_links, part_load, all_to_all, lost_plane, uneven_planes):
        yield from experiment(weft)


SECTION = Section(
    "Spectrum-X",
    'Khashab et al., "High-speed Networking for Giga-Scale AI Factories", arXiv:2605.21187. The '
    "figures are second-hand, from its abstract and a summary that omits most of the set-up. The "
    "baseline is ECMP with DCQCN.",
    rows,
    assumptions=[
        "The 64 nodes sit on 8 leaves under 8 spines, at 400 Gb/s, with weft's default delays. "
        "Latency is one way, from NIC to NIC. Sprayed packets carry 16 B more header.",
        "Traffic over the spines is one 100 MB flow from each host to the host 32 further on. It "
        "is held to 300 Gb/s by slowing each host's link in the sending direction.",
        "The source does not say which links failed, so we try an even loss and a seeded sample. "
        "Traffic starts after routes have converged. The "
        "fabric with 64 uplinks a leaf has two leaves of 64 hosts, each with 8 links to each of 8 "
        "spines, and each host sends to the other leaf.",
        "Victims and noise are both all-to-alls, with two victims on each leaf. Every connection "
        "has one queue pair.",
        "Planes are four of 200 Gb/s, with 3 leaves of 8 hosts. A plane is lost at the receiver's "
        "link, so the sender has to find out by probes.",
        "In one-to-many each host of one leaf sends to a host on each of the other two. Each of "
        "those leaves is cut in one plane, and not in the same one."],
    not_set_up=[
        "Failover by the software plane balancer (1.08 s), and one-to-many with congestion state "
        "shared between planes (47.3 GB/s). weft models neither.",
        'The queue depths of a 576-NIC cluster in Khashab et al., "NSX: Large-Scale Network '
        'Simulation on an AI Server" (2025), and those of NVIDIA\'s simulator. The workload is not '
        "stated, and weft reports peak queues but not sampled ones."])
