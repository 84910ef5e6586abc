"""Draws the benchmark's training jobs: mixes of dp, tp, pp and ep, with or without a slow host."""
from random import Random

from diagnosis_cases import (EVERY, HOSTS, TOPOLOGIES, Draw, Json, Runner, Truth, Unfit, between,
                             on_host)

SERVERS: list[Json] = [
    {"kind": "rail", "servers": 2, "gpus_per_server": 8, "spines": 4},
    {"kind": "rail", "servers": 4, "gpus_per_server": 4, "spines": 4},
    {"kind": "rail", "servers": 4, "gpus_per_server": 4, "servers_per_leaf": 2, "spines": 2}]
LAYOUTS = [{"tp": tp, "pp": pp, "ep": ep} for tp in (1, 2, 4, 8) for pp in (1, 2, 4, 8, 16)
           for ep in (1, 2, 4) if HOSTS % (tp * pp * ep) == 0]


def draw_training(random: Random) -> Json:
    def size(*kibibytes: int) -> int:
        return random.choice(kibibytes) * 1024

    return {"name": "job", "kind": "training", **random.choice(LAYOUTS),
            "iterations": random.randint(2, 4), "layers": random.randint(1, 3),
            "microbatches": random.choice([1, 2, 4]),
            "forward": random.choice(["50us", "200us", "1ms"]),
            "optimizer": random.choice(["0", "100us"]),
            "overlap": random.random() < 0.6, "sharded": random.random() < 0.3,
            "placement": random.choice(["packed", "packed", "random"]),
            "tp_size": size(64, 256, 512), "ep_size": size(64, 256, 1024),
            "pp_size": size(128, 512, 2048), "dp_size": size(1024, 4096)}


def training_case(number: int, faulty: bool, random: Random, runner: Runner) -> list[Truth]:
    topology = random.choice(random.choice([TOPOLOGIES, SERVERS]))
    draw = Draw(random, runner, [EVERY[number % len(EVERY)]], topology, draw_training(random))
    if not faulty:
        if draw.hashing_costs() > 1.1:
            raise Unfit
        return []
    truth = on_host(draw, "host-slow", ["slow-host"], between(random, 0.25, 0.9))
    if random.random() < 0.5:
        del draw.scenario["faults"][0]["at"]
    runner.run(draw.scenario)
    return [Truth("host-slow in training", truth.causes, truth.place)]
