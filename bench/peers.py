"""Times weft beside htsim and ns-3, each on the same network and traffic."""
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from goals import Row, at_least
from measure import Measurement, fastest

FLOW_BYTES = 2 * 2**20


@dataclass(frozen=True)
class Case:
    scenario: str
    peer: str
    peer_flags: str


HTSIM_CASES = [
    # htsim_roce's senders keep ticking until -end, so that is set just past the last flow.
    Case("roce.yaml", "htsim_roce",
         "-tiers 3 -hop_latency 1 -switch_latency 0 -mtu 4096 -queue_type lossless_input "
         "-pfc_thresholds 12 15 -strat ecmp_host -paths 1 -q 1000 -end 450"),
    Case("uet.yaml", "htsim_uec",
         "-topo fat-tree.topo -mtu 4160 -sender_cc_only -sender_cc_algo nscc -end 1000"),
]


def write_permutation(path: Path, hosts: int) -> None:
    draw = random.Random(1)
    receivers = list(range(hosts))
    while any(src == dst for src, dst in enumerate(receivers)):
        draw.shuffle(receivers)
    flows = "".join(f"{src}->{dst} id {src + 1} start 0 size {FLOW_BYTES}\n"
                    for src, dst in enumerate(receivers))
    path.write_text(f"Nodes {hosts}\nConnections {hosts}\n{flows}")


def write_topology(path: Path, k: int) -> None:
    tiers = "".join(f"Tier {tier}\nDownlink_speed_Gbps 400\nDownlink_Latency_ns 1000\n{radix}\n"
                    for tier, radix in enumerate(2 * [f"Radix_Down {k // 2}\nRadix_Up {k // 2}"]
                                                 + [f"Radix_Down {k}"]))
    path.write_text(f"Nodes {k**3 // 4}\nTiers 3\nPodsize {k**2 // 4}\n{tiers}")


def beside(what: str, own: Measurement, peer: Measurement | None, goal: float) -> Row:
    figures = f"{own.wall_s:.2f} s and {own.peak_mb:.0f} MB"
    if peer is None:
        return Row(what, f"{figures}; the peer was not given", f"{goal:g} times")
    ratio = peer.wall_s / own.wall_s
    return at_least(what, ratio, goal, f"{ratio:.0f} times: {figures}, against "
                                       f"{peer.wall_s:.1f} s and {peer.peak_mb:.0f} MB")


def against_htsim(weft: Path, htsim: Path | None, folder: Path) -> Iterator[Row]:
    traffic = folder / "permutation-1024.cm"
    write_permutation(traffic, 1024)
    write_topology(folder / "fat-tree.topo", k=16)
    for case in HTSIM_CASES:
        peer = None
        if htsim and (htsim / case.peer).exists():
            peer = fastest([str(htsim / case.peer), "-tm", traffic.name, "-nodes", "1024",
                            "-linkspeed", "400000", "-seed", "13", *case.peer_flags.split()],
                           folder, runs=2)
            if peer.stdout.count("finished at") != 1024:
                raise SystemExit(f"{case.peer} did not finish all of its flows")
        for threads, words, goal in (1, "one thread", 60), (2, "two threads", 65):
            own = fastest([str(weft), "run", str(Path(__file__).resolve().with_name(case.scenario)),
                           "--quiet", "--threads", str(threads),
                           "--set", f"jobs.permutation.path={traffic}"], folder, runs=7)
            yield beside(f"Against `{case.peer}`, {words}", own, peer, goal)


def against_ns3(weft: Path, third: Path, config: Path, folder: Path) -> Iterator[Row]:
    """`config` is a case of ns-3 HPCC, which weft imports. The peer writes beside its input, so it
    runs on a copy."""
    for path in config.parent.glob("*.txt"):
        (folder / path.name).write_bytes(path.read_bytes())
    (folder / "ns3.yaml").write_text(
        fastest([str(weft), "import", config.name], folder, runs=1).stdout)
    own = fastest([str(weft), "run", "ns3.yaml", "--json", "--quiet", "--threads", "1"], folder, 7)
    if not json.loads(own.stdout)["completed"]:
        raise SystemExit("weft did not finish ns-3's case")
    peer = fastest([str(third), config.name], folder, runs=2)
    yield beside(f"Against ns-3 HPCC on `{config.parent.name}`, one thread", own, peer, 50)
