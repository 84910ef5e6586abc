"""Draws the scenarios on which the two engines are compared. Each has a few million packets."""
import random
from typing import Any

Json = dict[str, Any]

MIB = 2**20
SPRAYED = ["spectrum-x", "mrc", "uet", "infiniband", "infiniband-ar"]
HASHED = ["roce-ecmp", "spectrum-x-flowlet"]
FAMILIES = {"sprayed": "Sprayed platforms, and InfiniBand",
            "hashed": "DCQCN with ECMP or flowlets",
            "faults": "Faults and victims",
            "tcp": "TCP"}


def draw_topology(dice: random.Random) -> tuple[Json, int]:
    """With its number of hosts."""
    kind = dice.choice(["leaf-spine"] * 3 + ["clos", "rail"])
    keys: Json = {"kind": kind, "link": {"rate": dice.choice(["200Gbps", "400Gbps", "800Gbps"])}}
    if kind == "rail":
        gpus = dice.choice([4, 8])
        return keys | {"servers": 8, "gpus_per_server": gpus,
                       "servers_per_leaf": dice.choice([2, 4]),
                       "spines": dice.choice([2, 4])}, 8 * gpus
    if kind == "clos":
        return keys | {"pods": 2, "leaves_per_pod": 4, "spines_per_pod": 4, "hosts_per_leaf": 4,
                       "cores": dice.choice([8, 16])}, 32
    leaves, each = dice.choice([(4, 4), (4, 8), (8, 4)])
    return keys | {"leaves": leaves, "hosts_per_leaf": each,
                   "spines": each // dice.choice([1, 1, 2]),
                   "planes": dice.choice([1, 1, 1, 2])}, leaves * each


def draw_job(dice: random.Random, hosts: list[int], total: int, gpus: int) -> Json:
    """It puts about `total` bytes on the fabric, in messages of 1 MiB or more."""
    count = len(hosts)
    kind = dice.choice(["permutation", "allreduce", "allreduce", "allgather", "alltoall",
                        "alltoall", "incast", "training"])
    repeats = dice.choice([1, 1, 2, 4])
    job: Json = {"kind": kind, "hosts": hosts, "iterations": repeats,
                 "compute": dice.choice(["0", "1ms"])}
    share = total // repeats // count
    if kind == "incast":
        senders = dice.randint(2, count // 2)
        return job | {"hosts": hosts[1:senders + 1], "to": hosts[0],
                      "size": total // repeats // senders // 2}
    if kind == "permutation":
        return job | {"size": share, "qps": dice.choice([1, 1, 4])}
    if kind == "training":
        return job | {"tp": gpus if count >= 4 * gpus else 1, "pp": 2, "layers": 2,
                      "microbatches": 2, "forward": "300us", "tp_size": 8 * MIB,
                      "pp_size": 4 * MIB, "dp_size": max(share // 2, count * MIB),
                      "sharded": dice.random() < 0.5}
    size = share * (1 if kind == "alltoall" else gpus) // (2 if kind == "allreduce" else 1)
    job["size"] = max(size, count * MIB)
    if kind == "allreduce":
        job["algorithm"] = dice.choice(["ring", "ring", "tree", "halving-doubling"])
    return job | {"qps": 1 if kind == "alltoall" else dice.choice([1, 1, 4])}


def draw_fault(dice: random.Random, hosts: list[int]) -> Json:
    host = dice.choice(hosts)
    own_link = {"link": [f"host{host}", f"leaf{host // 8}"]}
    uplink = {"link": [f"leaf{dice.randrange(4)}", f"spine{dice.randrange(8)}"]}
    fault: Json = dice.choice([
        {"kind": "link-slow", "factor": dice.choice([0.25, 0.5])} | dice.choice([own_link, uplink]),
        {"kind": "host-slow", "host": host, "factor": dice.choice([0.5, 0.8])},
        {"kind": "receiver-slow", "host": host, "factor": 0.5},
        {"kind": "switch-down", "switch": f"spine{dice.randrange(8)}"},
        {"kind": "link-down", "for": f"{dice.randint(2, 40)}ms"} | dice.choice([own_link, uplink]),
        {"kind": "link-down"} | uplink,
        {"kind": "loss", "probability": dice.choice([1e-4, 1e-3])}
        | dice.choice([own_link, uplink])])
    return fault | {"at": f"{dice.randint(100, 2000)}us"}


def draw_victim(dice: random.Random, total: int) -> Json:
    """A flow that shares only the way into the leaf at which an incast ends."""
    senders = dice.randint(2, 6)
    victim = {"src": 7, "dst": 9, "size": total // 8}
    return {"topology": {"kind": "leaf-spine", "leaves": 2, "spines": 1, "hosts_per_leaf": 8,
                         "uplink": {"rate": "3200Gbps"}},
            "nic": dice.choice([{}, {"cc": "none"}]),
            "platform": dice.choice(["roce-ecmp", "infiniband", "spectrum-x"]),
            "jobs": [{"kind": "flows", "flows": [victim], "start": "5ms"},
                     {"kind": "incast", "hosts": list(range(senders)), "to": 8,
                      "size": total // senders}]}


def draw_scenario(family: str, seed: int) -> Json:
    """The first job is the one that is timed."""
    dice = random.Random(f"{family} {seed}")
    total = dice.choice([4, 8, 12]) * 1024 * MIB
    if family == "faults" and dice.random() < 0.2:
        return draw_victim(dice, total) | {"seed": seed}
    topology, count = draw_topology(dice)
    if family == "faults":
        topology, count = {"kind": "leaf-spine", "leaves": 4, "spines": 8, "hosts_per_leaf": 8}, 32
    gpus = topology.get("gpus_per_server", 1)
    servers = list(range(count // gpus))
    if dice.random() < 0.7:
        dice.shuffle(servers)
    hosts = [server * gpus + gpu for server in servers for gpu in range(gpus)]
    parts = [hosts] if dice.random() < 0.7 else [hosts[:count // 2], hosts[count // 2:]]
    platforms = {"sprayed": SPRAYED, "hashed": HASHED, "faults": SPRAYED + HASHED, "tcp": ["tcp"]}
    return {"seed": seed, "platform": dice.choice(platforms[family]), "topology": topology,
            "jobs": [draw_job(dice, part, total // len(parts), gpus) | {"name": f"job{index}"}
                     for index, part in enumerate(parts)],
            "faults": [draw_fault(dice, parts[0])] if family == "faults" else []}
