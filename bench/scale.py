"""Measures weft on its own: cost per packet, threads, processes, and the largest fabrics."""
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from goals import Row, at_least
from measure import Measurement, fastest, instructions, measure, median_ratio

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
PERMUTATION = Path(__file__).resolve().with_name("permutation.yaml")
MIB_IN_MB = 2**20 / 1e6
Rows = Iterator[Row]


def permutation(weft: Path, k: int, size: str, *sets: str, threads: int = 1) -> list[str]:
    changes = [f"topology.k={k}", f"jobs.job.size={size}", "engine=packet", *sets]
    return [str(weft), "run", str(PERMUTATION), "--json", "--quiet", "--threads", str(threads),
            *(word for change in changes for word in ("--set", change))]


def cost(run: Measurement) -> str:
    packets = json.loads(run.stdout)["counters"]["data_packets"]
    return f"{packets / 1e6:,.1f} million packets in {run.wall_s:.1f} s and {run.peak_mb:,.0f} MB"


def per_packet(weft: Path, folder: Path) -> Rows:
    for platform in "spectrum-x", "mrc":
        small, large = (instructions(permutation(weft, 8, size, f"platform={platform}"), folder)
                        for size in ("1MiB", "3MiB"))
        count = (large - small) / (128 * 512)
        yield Row(f"Instructions for each further packet, `{platform}`", f"{count:,.0f}", "2,000",
                  count <= 2000)


def flatness(weft: Path, folder: Path) -> Rows:
    commands = permutation(weft, 16, "32MiB"), permutation(weft, 64, "512KiB")
    pairs = [[measure(command, folder) for command in commands] for _ in range(5)]
    pairs.sort(key=lambda pair: pair[1].cpu_s / pair[0].cpu_s)
    small, large = pairs[len(pairs) // 2]
    ratio = large.cpu_s / small.cpu_s
    yield Row("Cost per packet at 65,536 hosts over that at 1,024",
              f"{ratio:.2f}: {cost(large)}, against {small.wall_s:.1f} s", "1.5, in 900 MiB",
              ratio <= 1.5 and large.peak_mb <= 900 * MIB_IN_MB)


def threads(weft: Path, folder: Path) -> Rows:
    one, two = (permutation(weft, 32, "2MiB", threads=n) for n in (1, 2))
    gain = median_ratio(two, one, folder, 5)
    yield at_least("Two threads against one, 8,192 hosts", gain, 1.6, f"{gain:.2f} times")


def output(weft: Path, folder: Path) -> Rows:
    for k, pairs in (16, 21), (32, 5):
        command = permutation(weft, k, "2MiB")
        more = median_ratio(command, [*command, "--out", "out"], folder, pairs) - 1
        yield Row(f"Telemetry, report and tables, {k**3 // 4:,} hosts", f"{more:.0%} more time",
                  "15%", more <= 0.15)


def short_links(weft: Path, folder: Path) -> Rows:
    def time(*sets: str) -> float:
        return fastest(permutation(weft, 16, "2MiB", *sets), folder, 3).wall_s

    usual = time()
    one = time("topology.overrides=[{link: [host0, leaf0], delay: 5ns}]")
    many = time("topology.link.delay=5ns", "topology.uplink.delay=1us")
    yield Row("One 5 ns link among those of 1 us; 5 ns at all 1,024 hosts",
              f"{one / usual:.2f} and {many / usual:.2f} times the time")
    sparse = measure(permutation(weft, 8, "4KiB", "jobs.job.iterations=10000",
                                 "jobs.job.compute=10ms"), folder)
    yield Row("A sparse run of 100 s, 128 hosts", cost(sparse))


def processes(weft: Path, folder: Path) -> Rows:
    if not shutil.which("mpiexec"):
        return
    one, four = (measure(["mpiexec", "-n", str(n), *permutation(weft, 64, "512KiB")], folder)
                 for n in (1, 4))
    share = four.peak_mb / one.peak_mb
    yield Row("Memory of the largest of 4 MPI ranks over one process, 65,536 hosts",
              f"{share:.2f}: {four.peak_mb:.0f} against {one.peak_mb:.0f} MB", "0.4", share <= 0.4)


def ring(weft: Path, folder: Path) -> Rows:
    example = str(EXAMPLES / "ring-10000.yaml")
    run = measure([str(weft), "run", example, "--json", "--quiet", "--threads", "2"], folder)
    straggler = json.loads(run.stdout)["jobs"]["train"]["straggler"]
    if straggler is None:
        raise SystemExit("the ring's slow link was not found")
    yield Row("A 10,000-rank ring all-reduce, two threads",
              f"{cost(run)}; {straggler['host']} stalls it for {straggler['delay_us']:.0f} us",
              "1 GB", run.peak_mb < 1000)


def largest(weft: Path, folder: Path) -> Rows:
    run = measure(permutation(weft, 160, "256KiB"), folder)
    yield Row("1,024,000 hosts", cost(run), "12,000 MiB", run.peak_mb <= 12_000 * MIB_IN_MB)


def allreduce(weft: Path, folder: Path) -> Rows:
    job = "jobs=[{name: job, kind: allreduce, size: 256MiB}]"
    yield Row("A 256 MiB all-reduce on 1,024 hosts, two threads",
              cost(measure(permutation(weft, 16, "1B", job, threads=2), folder)))


def infiniband(weft: Path, folder: Path) -> Rows:
    """The manager's tables have an entry for each switch and host, which limits the size."""
    yield Row("The largest `infiniband` fat tree: 78,608 hosts",
              cost(measure(permutation(weft, 68, "64KiB", "platform=infiniband"), folder)))


PARTS = [per_packet, flatness, threads, output, short_links, processes, ring, largest, allreduce,
         infiniband]
