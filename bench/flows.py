"""Measures the flow engine on real training steps, against what their packets would cost."""
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from goals import Row
from measure import measure
from scale import permutation


@dataclass(frozen=True)
class Step:
    name: str
    topology: dict[str, Any]
    job: dict[str, Any]
    goals: tuple[int, int]  # sprayed and hashed; 0 for none
    most_mb: int


LLAMA_70B = {"tp": 8, "pp": 4, "layers": 20, "microbatches": 16, "forward": "3.15ms",
             "tp_size": "128MiB", "pp_size": "16MiB", "dp_size": "4.41GB", "placement": "random",
             "sharded": True}
LLAMA_405B = {"tp": 8, "pp": 16, "layers": 8, "microbatches": 16, "forward": "11.3ms",
              "tp_size": "256MiB", "pp_size": "32MiB", "dp_size": "6.33GB", "sharded": True}
EXPERTS = {"pp": 16, "ep": 64, "layers": 4, "microbatches": 120, "forward": "8ms",
           "ep_size": "352MB", "pp_size": "56MiB", "dp_size": "1.9GB", "sharded": True}
STEPS = [
    Step("70B on 1,024 GPUs", {"servers": 128}, LLAMA_70B, (1000, 100), 500),
    Step("405B on 16,384", {"servers": 2048, "pods": 16, "cores": 512}, LLAMA_405B, (2000, 500),
         2500),
    Step("Experts on 2,048", {"servers": 256}, EXPERTS, (5000, 0), 2500),
    Step("405B on 131,072", {"servers": 16384, "pods": 128, "cores": 1024}, LLAMA_405B, (0, 0),
         16000)]
# The first three again, from their models.
DENSE = {"sequence": 8192, "tp": 8, "sharding": "zero1", "sequence_parallel": True}
MODELS: list[dict[str, Any]] = [
    DENSE | {"model": "llama-3-70b", "global_batch": 512, "pp": 4, "placement": "random"},
    DENSE | {"model": "llama-3-405b", "global_batch": 2048, "pp": 16},
    {"model": "deepseek-v3", "sequence": 4096, "global_batch": 15360, "pp": 16, "ep": 64,
     "sharding": "zero1", "precision": "fp8"}]
STEPS += [replace(step, name=f"{step.name}, as a model", topology=step.topology | {"gpu": "h100"},
                  job=job) for step, job in zip(STEPS, MODELS)]


def flows(weft: Path, folder: Path) -> Iterator[Row]:
    for platform, hashed in ("spectrum-x", False), ("roce-ecmp", True):
        packets = measure(permutation(weft, 16, "8MiB", f"platform={platform}"), folder)
        each_s = packets.cpu_s / json.loads(packets.stdout)["counters"]["data_packets"]
        for step in STEPS:
            (folder / "step.json").write_text(json.dumps({
                "platform": platform,
                "topology": {"kind": "rail", "servers_per_leaf": 32, "spines": 32} | step.topology,
                "jobs": [{"kind": "training"} | step.job]}))
            run = measure([str(weft), "run", "step.json", "--json", "--quiet"], folder)
            gain = json.loads(run.stdout)["counters"]["data_packets"] * each_s / run.cpu_s
            goal = step.goals[hashed]
            yield Row(f"{step.name}, `{platform}`",
                      f"{gain:,.0f} times cheaper: {run.cpu_s:.1f} s and {run.peak_mb:,.0f} MB",
                      (f"{goal:,} times, " if goal else "") + f"{step.most_mb:,} MB",
                      gain >= goal and run.peak_mb <= step.most_mb)
