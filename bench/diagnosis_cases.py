"""Draws the scenarios of the diagnosis benchmark, each with the findings that would be right."""
import csv
import json
import math
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

Json = dict[str, Any]

PINNING = ["roce-ecmp", "spectrum-x-flowlet", "infiniband", "infiniband-sm", "tcp"]
SPRAYING = ["spectrum-x", "mrc", "uet", "infiniband-ar"]
HOSTS = 16
TOPOLOGIES: list[Json] = [
    {"kind": "star", "hosts": 16},
    {"kind": "leaf-spine", "leaves": 4, "spines": 4, "hosts_per_leaf": 4},
    {"kind": "leaf-spine", "leaves": 4, "spines": 2, "hosts_per_leaf": 4},
    {"kind": "leaf-spine", "leaves": 2, "spines": 4, "hosts_per_leaf": 8, "parallel": 2},
    {"kind": "leaf-spine", "leaves": 4, "spines": 4, "hosts_per_leaf": 4, "planes": 2},
    {"kind": "leaf-spine", "leaves": 2, "spines": 8, "hosts_per_leaf": 8, "planes": 4},
    {"kind": "fat-tree", "k": 4},
    {"kind": "clos", "pods": 2, "leaves_per_pod": 2, "spines_per_pod": 4, "cores": 8,
     "hosts_per_leaf": 4},
    {"kind": "rail", "servers": 8, "gpus_per_server": 2, "servers_per_leaf": 4, "spines": 4},
]


class Unfit(Exception):
    """The draw does not suit this fabric, or changed nothing. Another is drawn."""


@dataclass(frozen=True)
class Truth:
    """A right finding has one of these causes, and this place if there is one."""
    label: str
    causes: list[str]
    place: list[str] | None


@dataclass(frozen=True)
class Runner:
    weft: Path
    folder: Path

    def run(self, scenario: Json, save: bool = True) -> Json:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / ("input.json" if save else "reference.json")
        path.write_text(json.dumps(scenario))
        command = [str(self.weft), "run", str(path), "--json", "--quiet", "--threads", "1"]
        done = subprocess.run(command + (["--out", str(self.folder)] if save else []),
                              capture_output=True, text=True)
        if done.returncode == 2:
            raise Unfit(done.stderr)
        if done.returncode not in (0, 3):
            raise RuntimeError(f"{path}: {done.stderr}")
        results: Json = json.loads(done.stdout)
        return results


def between(random: Random, low: float, high: float) -> float:
    """Even on a logarithmic scale."""
    return float(f"{math.exp(random.uniform(math.log(low), math.log(high))):.3g}")


def draw_job(random: Random) -> Json:
    order = list(range(HOSTS))
    if random.random() < 0.6:
        random.shuffle(order)
    steps = {"hosts": order, "iterations": random.randint(4, 6),
             "compute": f"{random.choice([0, 30, 60, 120])}us"}
    jobs: list[Json] = [
        {"kind": "allreduce", "size": "2MiB", **steps},
        {"kind": "allreduce", "size": "2MiB", **steps},
        {"kind": "allreduce", "size": "1MiB", "algorithm": "tree", **steps},
        {"kind": "allreduce", "size": "2MiB", "algorithm": "halving-doubling", **steps},
        {"kind": "allgather", "size": "4MiB", **steps},
        {"kind": "alltoall", "size": "3MiB", **steps},
        {"kind": "permutation", "size": "16MB"},
        {"kind": "shift", "by": random.randint(1, 8), "size": "3MB", **steps},
        {"kind": "poisson", "load": between(random, 0.1, 0.5), "duration": "600us",
         "size": random.choice(["20KB", "200KB", "1MB"])}]
    return {"name": "job"} | random.choice(jobs)


class Draw:
    """A fabric and a job, run once without faults to learn its length and the links in use."""

    def __init__(self, random: Random, runner: Runner, platforms: list[str],
                 topology: Json | None = None, job: Json | None = None) -> None:
        self.random, self.runner = random, runner
        link = {"rate": random.choice(["200Gbps", "400Gbps", "400Gbps", "800Gbps"]),
                "delay": random.choice(["500ns", "1us", "2us"])}
        self.scenario: Json = {
            "seed": random.randrange(1, 10**6), "platform": random.choice(platforms),
            "topology": (topology or random.choice(TOPOLOGIES)) | {"link": link}, "switch": {},
            "nic": {} if job else {"timeout": "300us", "retries": 100},
            "jobs": [job or draw_job(random)], "faults": []}
        self.time_us: float = runner.run(self.scenario)["jobs"]["job"]["time_us"]
        with (runner.folder / "ports.csv").open(newline="") as ports:
            self.links = sorted({(row["node"], row["peer"]) for row in csv.DictReader(ports)
                                 if int(row["tx_bytes"]) > 200_000})

    def hashing_costs(self) -> float:
        """The job's time over its time on the same fabric with adaptive routing."""
        if self.scenario["platform"] in SPRAYING:
            return 1
        adaptive = "infiniband-ar" if "infiniband" in self.scenario["platform"] else "spectrum-x"
        sprayed = self.runner.run(self.scenario | {"platform": adaptive}, save=False)
        return float(self.time_us / sprayed["jobs"]["job"]["time_us"])

    def share(self, low: float, high: float) -> str:
        return f"{round(self.time_us * self.random.uniform(low, high))}us"

    def add(self, kind: str, **keys: Any) -> None:
        faults = self.scenario["faults"]
        faults.append({"name": f"fault{len(faults)}", "kind": kind,
                       "at": self.share(0.1, 0.6), **keys})

    def on_link(self, kind: str, cause: str, **keys: Any) -> Truth:
        if not self.links:
            raise Unfit
        link = list(self.random.choice(self.links))
        self.add(kind, link=link, index=0, **keys)
        return Truth(kind, [cause], link)

    def switch(self, tiers: tuple[str, ...]) -> str:
        names = sorted({node for node, _ in self.links if any(tier in node for tier in tiers)})
        if not names:
            raise Unfit
        return self.random.choice(names)

    def one_way(self) -> bool:
        return self.random.random() < 0.3


def bit_errors(draw: Draw, low: float, high: float) -> Truth:
    """Whether the link is still degrading or already lossy is settled after the run."""
    shape: list[Json] = [{}, {"ramp": draw.share(0.1, 0.3)}, {"spell": draw.share(0.05, 0.1)}]
    return draw.on_link("ber", "degrading-link", ber=between(draw.random, low, high),
                        one_way=draw.one_way(), **draw.random.choice(shape))


def switch_down(draw: Draw) -> Truth:
    name = draw.switch(("leaf", "spine", "core"))
    draw.add("switch-down", switch=name)
    return Truth("switch-down", ["down-switch"], [name])


def plane_down(draw: Draw) -> Truth:
    planes = draw.scenario["topology"].get("planes", 1)
    if planes == 1:
        raise Unfit
    plane = draw.random.randrange(planes)
    draw.add("plane-down", plane=plane)
    return Truth("plane-down", ["plane-imbalance"], [f"plane{plane}"])


def on_host(draw: Draw, kind: str, causes: list[str], factor: float) -> Truth:
    # A host that is offered less than it can still carry is not held back.
    if draw.scenario["jobs"][0].get("load", 1) < factor:
        raise Unfit
    host = draw.random.randrange(HOSTS)
    draw.add(kind, host=host, factor=factor)
    return Truth(kind, causes, [f"host{host}"])


def maintenance(draw: Draw) -> Truth:
    name = draw.switch(("spine", "core"))
    draw.add("maintenance", switch=name)
    return Truth("maintenance", ["maintenance"], [name])


def incast(draw: Draw) -> Truth:
    receiver, *senders = draw.random.sample(range(HOSTS), draw.random.randint(5, HOSTS))
    job = {"name": "incast", "kind": "incast", "hosts": senders, "to": receiver,
           "size": f"{draw.random.randint(2, 6)}MB", "start": draw.share(0, 0.5)}
    draw.scenario["jobs"] = draw.random.choice([[], draw.scenario["jobs"]]) + [job]
    return Truth("incast", ["incast"], [f"host{receiver}"])


def collision(draw: Draw) -> Truth:
    if draw.scenario["topology"]["kind"] == "star" or "planes" in draw.scenario["topology"] or \
            draw.hashing_costs() < 1.5:
        raise Unfit
    return Truth("collision", ["hash-collision"], None)


def reordering(draw: Draw) -> Truth:
    draw.scenario["switch"]["routing"] = draw.random.choice(["adaptive", "random"])
    return Truth("reordering", ["reordering"], None)


def bad_ecn(draw: Draw) -> Truth:
    incast(draw)
    draw.scenario["switch"] = draw.random.choice([
        {"ecn": "none", "buffer": {"size": "4MB"}},
        {"ecn": {"min": "8MB", "max": "16MB"}, "buffer": {"size": "4MB"}},
        {"ecn": {"min": "4KB", "max": "12KB"}}])
    return Truth("bad ECN", ["cc-misconfigured"], None)


def deadlock(draw: Draw) -> Truth:
    count = draw.random.randint(5, 8)
    ring = [f"s{i}" for i in range(count)]
    links = [[end, ring[i]] for i in range(count) for end in (ring[i - 1], f"host{i}")]
    draw.scenario |= {"topology": {"kind": "custom", "links": links},
                      "switch": {"buffer": {"size": "2MB"}},
                      "jobs": [{"name": "job", "kind": "shift", "by": 2, "size": "20MB",
                                "cc": "none"}]}
    return Truth("deadlock", ["deadlock"], ring)


Injection = Callable[[Draw], Truth]

# Any two of these can happen at once.
FAULTS: list[Injection] = [
    lambda draw: bit_errors(draw, 2e-5, 3e-4),
    lambda draw: bit_errors(draw, 1e-3, 2e-3),
    lambda draw: draw.on_link("loss", "lossy-link", probability=between(draw.random, 1e-3, 0.3),
                              one_way=draw.one_way()),
    lambda draw: draw.on_link("link-slow", "slow-link", factor=between(draw.random, 0.1, 0.8),
                              one_way=draw.one_way()),
    lambda draw: draw.on_link("link-down", "down-link"),
    lambda draw: draw.on_link("link-flap", "down-link", period=draw.share(0.05, 0.3)),
    switch_down,
    lambda draw: on_host(draw, "host-slow", ["slow-host"], between(draw.random, 0.25, 0.8)),
    lambda draw: on_host(draw, "receiver-slow", ["pause-spreading", "slow-host"],
                         0 if draw.random.random() < 0.25 else between(draw.random, 0.1, 0.7)),
    maintenance]
EVERY = PINNING + SPRAYING
CASES: list[tuple[list[str], Injection | None]] = [
    *((EVERY, fault) for fault in FAULTS), (EVERY, plane_down), (EVERY, incast),
    # TCP is slower than the reference without any collision.
    ([name for name in PINNING if name != "tcp"], collision),
    (["roce-ecmp"], reordering), (["roce-ecmp", "spectrum-x-flowlet"], bad_ecn),
    (["roce-ecmp", "infiniband"], deadlock), *[(EVERY, None)] * 4]


def settle(truth: Truth, index: int, results: Json) -> Truth:
    """Checks against the simulator's own results that the injection took effect."""
    counters = results["counters"]
    if truth.label == "ber" and counters["fec_uncorrectable"] > 0:
        return Truth("ber, past FEC", ["lossy-link"], truth.place)
    if truth.label == "loss" and results["faults"][f"fault{index}"]["lost_packets"] == 0:
        raise Unfit
    if truth.label == "reordering" and counters["retransmits"] < counters["data_packets"] / 20:
        raise Unfit
    if truth.label == "deadlock" and results["completed"]:
        raise Unfit
    return truth


def faulty_case(number: int, random: Random, runner: Runner) -> list[Truth]:
    platforms, injection = CASES[number % len(CASES)]
    draw = Draw(random, runner, platforms)
    truths = [inject(draw) for inject in ([injection] if injection else random.sample(FAULTS, 2))]
    results = runner.run(draw.scenario | {"until": f"{round(draw.time_us * 3 + 1000)}us"})
    return [settle(truth, index, results) for index, truth in enumerate(truths)]


def healthy_case(number: int, random: Random, runner: Runner) -> list[Truth]:
    if Draw(random, runner, [EVERY[number % len(EVERY)]]).hashing_costs() > 1.1:
        raise Unfit
    return []


def any_case(number: int, faulty: bool, random: Random, runner: Runner) -> list[Truth]:
    return (faulty_case if faulty else healthy_case)(number, random, runner)


Case = Callable[[int, bool, Random, Runner], list[Truth]]


def make_case(case: Case, seed: int, number: int, faulty: bool, runner: Runner) -> list[Truth]:
    """Leaves the run's telemetry in the runner's folder."""
    random = Random(f"{seed} {number} {faulty}")
    problem = ""
    for _ in range(200):
        try:
            return case(number, faulty, random, runner)
        except Unfit as unfit:
            problem = str(unfit) or problem
    raise RuntimeError(f"no draw suits case {number}: {problem}")
