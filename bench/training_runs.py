"""Published training runs as scenarios. training_runs.csv names the source of each."""
import csv
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SHAPE = {"layers": "num_hidden_layers", "hidden": "hidden_size", "heads": "num_attention_heads",
         "kv_heads": "num_key_value_heads", "ffn": "intermediate_size", "vocab": "vocab_size",
         "experts": "num_experts", "top_k": "num_experts_per_tok",
         "expert_ffn": "moe_intermediate_size"}
# What the table has no column for.
MORE_SHAPE = {
    "qwen3_moe": {"head_dim": 128},
    "deepseek_v3": {"n_shared_experts": 1, "first_k_dense_replace": 3, "n_group": 8,
                    "topk_group": 4, "q_lora_rank": 1536, "kv_lora_rank": 512,
                    "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128}}
COUNTS = "sequence", "global_batch", "micro_batch", "tp", "pp", "vp", "cp", "ep"
WORDS = "precision", "attention", "sharding", "recompute"
SWITCHES = "sequence_parallel", "tp_overlap", "overlap"


@dataclass(frozen=True)
class PublishedRun:
    row: dict[str, str]

    @property
    def name(self) -> str:
        return self.row["run"]

    @property
    def gpus(self) -> int:
        return int(self.row["gpus"])

    @property
    def step_s(self) -> float:
        return float(self.row["step_s"])

    @property
    def has_experts(self) -> bool:
        return bool(self.row["experts"])

    @property
    def model(self) -> tuple[str, ...]:
        return tuple(self.row[key] for key in ("model_type", "layers", "hidden"))

    @property
    def recipe(self) -> tuple[str, ...]:
        """It is the same for runs that differ only in the number of their replicas."""
        keys = "source", "gpu", *COUNTS[2:], *WORDS
        each_gpu = int(self.row["global_batch"]) / self.gpus
        return *self.model, *(self.row[key] for key in keys), str(each_gpu)

    def in_small(self) -> "PublishedRun":
        """Its last stage computes the same, in a few microbatches and replicas."""
        tp, cp, pp, ep = (int(self.row[key]) for key in ("tp", "cp", "pp", "ep"))
        stages, stage = min(pp, 2), min(math.lcm(2 * tp * cp, ep, 8), self.gpus // pp)
        batch = int(self.row["global_batch"]) * stage * pp // self.gpus
        most = 4 * int(self.row["micro_batch"]) * stage // (tp * cp)
        keys = {"gpus": stage * stages, "global_batch": min(batch, most), "pp": stages, "vp": 1,
                "layers": int(self.row["layers"]) * stages // pp}
        return PublishedRun(self.row | {key: str(value) for key, value in keys.items()})

    def topology(self) -> Json:
        """No source gives its cabling, so this is a rail fabric without oversubscription."""
        in_racks = self.row["gpu"].startswith("gb")
        in_server = 4 if in_racks else 8
        servers = self.gpus // in_server
        return {"kind": "rail", "gpu": self.row["gpu"], "servers": servers,
                "gpus_per_server": in_server, "spines": min(servers, 32),
                "parallel": math.ceil(servers / 32),
                "link": {"rate": self.row["nic_gbps"] + "Gbps", "length": "20m"},
                "nvlink": {"domain": 64 if in_racks else 8}}

    def scenario(self, **job: Any) -> Json:
        row = self.row
        job["model"] = {"model_type": row["model_type"], **MORE_SHAPE.get(row["model_type"], {}),
                        **{key: int(row[column]) for column, key in SHAPE.items() if row[column]}}
        job |= {key: int(row[key]) for key in COUNTS}
        job |= {key: row[key] for key in WORDS}
        job |= {key: row[key] == "1" for key in SWITCHES}
        return {"platform": "infiniband-ar", "engine": "flow", "topology": self.topology(),
                "jobs": [{"name": "train", "kind": "training"} | job]}


def published_runs() -> list[PublishedRun]:
    with Path(__file__).with_suffix(".csv").open(newline="") as file:
        return [PublishedRun(row) for row in csv.DictReader(file)]
