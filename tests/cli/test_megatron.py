"""Importing the command or script that launches Megatron-LM."""
import unittest

import yaml
from support import WeftTest

COMMAND = """torchrun --nproc_per_node 8 --nnodes=2 pretrain_gpt.py \\
  --num-layers 32 --hidden-size 4096 --ffn-hidden-size 14336 --num-attention-heads 32 \\
  --group-query-attention --num-query-groups 8 --swiglu --untie-embeddings-and-output-weights \\
  --vocab-size 128256 --seq-length 8192 --micro-batch-size 1 --global-batch-size 16 --bf16 \\
  --tensor-model-parallel-size 2 --pipeline-model-parallel-size 2 --context-parallel-size 2 \\
  --num-layers-per-virtual-pipeline-stage 4 --sequence-parallel --use-distributed-optimizer \\
  --overlap-grad-reduce --overlap-param-gather --lr 3e-4
"""
SCRIPT = """#!/bin/bash
#SBATCH --nodes=2
SIZE=${SIZE:-8b}
TP=2; export BATCH=$((TP * (5 + 3)))
if [ "$SIZE" = "70b" ]; then
  LAYERS=80
else
  LAYERS=32  # --hidden-size 1
fi
MODEL=(
  --num-layers $LAYERS --hidden-size 4096 --ffn-hidden-size 14336 --num-attention-heads 32
  # --fp8-format hybrid
  --group-query-attention --num-query-groups 8 --swiglu --untie-embeddings-and-output-weights
)
LAYOUT="--tensor-model-parallel-size ${TP} --pipeline-model-parallel-size 2 \\
  --context-parallel-size 2 --num-layers-per-virtual-pipeline-stage 4 --sequence-parallel"
LAYOUT+=" --use-distributed-optimizer --overlap-grad-reduce --overlap-param-gather"
touch ran $(touch ran)
srun python pretrain_gpt.py "${MODEL[@]}" $LAYOUT --vocab-size 128256 --seq-length 8192 \\
  --micro-batch-size 1 --global-batch-size $BATCH --bf16 --data-path $DATA
"""


class Megatron(WeftTest):
    def imported(self, text, *flags):
        done = self.weft("import", self.write("train.sh", text), *flags)
        self.write("scenario.yaml", done.stdout)
        self.warnings = " ".join(done.stderr.split())
        return yaml.safe_load(done.stdout)

    def job(self, more_flags):
        return self.imported(COMMAND.rstrip() + " " + more_flags)["jobs"][0]

    def test_a_command_runs_as_the_same_job_by_name(self):
        self.imported(COMMAND)
        self.assertEqual(self.warnings, "")
        named = ("jobs=[{name: train, kind: training, model: llama-3-8b, sequence: 8192, tp: 2, "
                 "global_batch: 16, pp: 2, vp: 4, cp: 2, sharding: zero1, "
                 "sequence_parallel: true}]")
        run = "scenario.yaml", "--set", "platform=spectrum-x", "--set", "engine=flow"
        self.assertEqual(self.results(*run)["jobs"], self.results(*run, "--set", named)["jobs"])

    def test_scripts_and_pasted_commands_read_the_same_and_nothing_runs(self):
        clean = self.imported(COMMAND)
        for text in (SCRIPT, "\ufeff" + SCRIPT.replace("\n", "\r\n"), COMMAND.replace("\\", ""),
                     COMMAND.replace("\\", "\\  "), "My run\n\n$ " + COMMAND.replace(" ", "\t")):
            self.assertEqual(self.imported(text), clean)
        self.assertFalse((self.folder / "ran").exists())

    def test_flags_become_keys(self):
        for flags, keys in [
                ("--fp8-format hybrid --tp-comm-overlap", dict(precision="fp8", tp_overlap=True)),
                ("--recompute-granularity full", dict(recompute="full")),
                ("--use-torch-fsdp2 --cp-comm-type a2a", dict(sharding="zero3",
                                                              cp_exchange="alltoall")),
                ("--grad-reduce-in-bf16 --attention-backend unfused", dict(gradients="bf16",
                                                                           attention="plain")),
                ("--decoder-last-pipeline-num-layers 12", dict(last_stage_layers=12)),
                ("--num-experts 8 --expert-model-parallel-size 4 --moe-enable-deepep",
                 dict(ep=4, etp=2, dispatch="deepep"))]:
            job = self.job(flags)
            self.assertEqual({key: job.get(key) for key in keys}, keys)
        model = self.job("--num-experts 8 --moe-layer-freq '([0]*2+[1]*30)'")["model"]
        self.assertEqual((model["num_local_experts"], model["mlp_only_layers"]), (8, [0, 1]))

    def test_the_gpu_can_be_set(self):
        topology = self.imported(COMMAND, "--set", "topology.gpu=b200")["topology"]
        self.assertEqual((topology["gpu"], topology["servers"]), ("b200", 2))

    def test_what_is_assumed_or_left_out_is_said(self):
        for text, part in [(COMMAND.replace("--lr", "--window-size"), "--window-size"),
                           (COMMAND.replace("=2", "=$NODES"), "how many GPUs"),
                           (COMMAND.replace("--vocab-size", "--seed"), "vocab_size"),
                           (SCRIPT + 'if [ -d "$X" ]; then TP=4; fi', "condition on line 21")]:
            self.imported(text)
            self.assertIn(part, self.warnings)

    def test_what_cannot_be_known_is_refused_at_its_line(self):
        for old, new, part in [("8192", "$SEQ", "train.sh:4: --seq-length is"),
                               ("4096", "big", "train.sh:2: --hidden-size"),
                               ("--seq-length 8192", "", "no --seq-length")]:
            path = self.write("train.sh", COMMAND.replace(old, new))
            self.assertIn(part, self.weft("import", path, exits=(2,)).stderr)


if __name__ == "__main__":
    unittest.main()
