"""Times a 2 MiB permutation on a 1,024-host fat tree, in weft and, if it is given, in htsim."""
import argparse
import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import fastest, instructions

FLOW_BYTES = 2 * 2**20


@dataclass(frozen=True)
class Case:
    scenario: str
    peer: str
    peer_flags: str
    goal: float


CASES = [
    # htsim_roce's senders keep ticking until -end, so that is set just past the last flow.
    Case("roce.yaml", "htsim_roce",
         "-tiers 3 -hop_latency 1 -switch_latency 0 -mtu 4096 -queue_type lossless_input "
         "-pfc_thresholds 12 15 -strat ecmp_host -paths 1 -q 1000 -end 450", goal=15),
    Case("uet.yaml", "htsim_uec",
         "-topo fat-tree.topo -mtu 4160 -sender_cc_only -sender_cc_algo nscc -end 1000", goal=15),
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


def weft_command(weft: Path, case: Case, folder: Path, k: int) -> list[str]:
    traffic = folder / f"permutation-{k**3 // 4}.cm"
    write_permutation(traffic, k**3 // 4)
    return [str(weft), "run", str(Path(__file__).resolve().with_name(case.scenario)), "--json",
            "--quiet", "--threads", "1", "--set", f"topology.k={k}",
            "--set", f"jobs.permutation.path={traffic}"]


def run_case(case: Case, weft: Path, htsim: Path | None, folder: Path) -> bool:
    own = fastest(weft_command(weft, case, folder, k=16), folder, runs=5)
    job = json.loads(own.stdout)["jobs"]["permutation"]
    print(f"{case.scenario}: 1,024 hosts, 2 MiB each, one thread")
    print(f"  {'weft':11} {own.cpu_s:6.2f} s {own.peak_mb:7.1f} MB   {job['flows']} flows finished")
    reached = True
    if htsim:
        write_topology(folder / "fat-tree.topo", k=16)
        peer = fastest([str(htsim / case.peer), "-tm", "permutation-1024.cm", "-nodes", "1024",
                        "-linkspeed", "400000", "-seed", "13", *case.peer_flags.split()],
                       folder, runs=2)
        print(f"  {case.peer:11} {peer.cpu_s:6.2f} s {peer.peak_mb:7.1f} MB   "
              f"{peer.stdout.count('finished at')} flows finished")
        ratio = peer.cpu_s / own.cpu_s
        reached = ratio >= case.goal and own.peak_mb <= peer.peak_mb
        print(f"  weft is {ratio:.1f} times as fast, in {own.peak_mb / peer.peak_mb:.0%} of the "
              f"memory (goal: {case.goal:g} times, in no more{'' if reached else '; MISSED'})")
    count = instructions(weft_command(weft, case, folder, k=8), folder)
    print(f"  {count / (128 * FLOW_BYTES / 4096):,.0f} instructions a data packet on 128 hosts, "
          "start-up included")
    return reached


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path)
    parser.add_argument("--htsim", type=Path, help="the folder with htsim's binaries")
    options = parser.parse_args()
    htsim = options.htsim.resolve() if options.htsim else None
    cases = [(case, htsim if htsim and (htsim / case.peer).exists() else None) for case in CASES]
    if htsim and not any(peer for _, peer in cases):
        parser.error(f"{htsim} has no {' or '.join(case.peer for case in CASES)}")
    with tempfile.TemporaryDirectory() as folder:
        reached = [run_case(case, options.weft.resolve(), peer, Path(folder))
                   for case, peer in cases]
    if not htsim:
        print("For the ratio, name the folder with htsim's binaries: make bench HTSIM=FOLDER")
    return 0 if all(reached) else 1


if __name__ == "__main__":
    raise SystemExit(main())
