"""Training and inference jobs that are given as models."""
import json
import random
import re
import sys
import unittest

from support import ROOT, WeftTest

sys.path.append(str(ROOT / "bench"))
from training_runs import published_runs  # noqa: E402

HIDDEN, FFN, LAYERS, VOCABULARY, SEQUENCE = 256, 512, 8, 1024, 128
SMALL = dict(model_type="llama", num_hidden_layers=LAYERS, hidden_size=HIDDEN,
             vocab_size=VOCABULARY, intermediate_size=FFN, num_attention_heads=8,
             num_key_value_heads=4)
EXPERTS = dict(SMALL, model_type="mixtral", num_local_experts=8, num_experts_per_tok=2)
KV_WIDTH = 2 * 4 * 32
ATTENTION_WEIGHTS = HIDDEN * (2 * HIDDEN + KV_WIDTH)
WEIGHTS = LAYERS * (ATTENTION_WEIGHTS + 3 * HIDDEN * FFN) + 2 * VOCABULARY * HIDDEN
ACTIVATIONS = 2 * SEQUENCE * HIDDEN
LLAMA = dict(model="llama-3-8b", sequence=8192, sharding="zero1")
KINDS = "tp", "cp", "ep", "pp", "dp"


class ModelTest(WeftTest):
    def scenario(self, gpus, per_server=None, gpu="h100", engine="flow", **job):
        per_server = per_server or min(gpus, 8)
        topology = dict(kind="rail", gpu=gpu, servers=gpus // per_server, spines=2,
                        gpus_per_server=per_server)
        return self.write("scenario.yaml", json.dumps(dict(
            platform="infiniband-ar", engine=engine, topology=topology,
            jobs=[self.USUAL | job | dict(name="job")])))

    def job(self, gpus, **keys):
        return self.results(self.scenario(gpus, **keys))["jobs"]["job"]

    def complaint(self, gpus, exits=(2,), **keys):
        return " ".join(self.weft("check", self.scenario(gpus, **keys), exits=exits).stderr.split())

    def assert_near(self, value, expected, share):
        self.assertAlmostEqual(value, expected, delta=share * expected)


class TrainingTest(ModelTest):
    USUAL = dict(kind="training", model=SMALL, sequence=SEQUENCE, global_batch=4)


class Shapes(TrainingTest):
    def test_built_in_models_have_their_published_sizes(self):
        for name, billions in [("llama-3-8b", 8.03), ("llama-3-70b", 70.55), ("gpt-3-175b", 174.6),
                               ("llama-3-405b", 405.85), ("mixtral-8x22b", 140.6),
                               ("qwen3-235b", 235.1), ("deepseek-v3", 671)]:
            self.assert_near(self.job(2, model=name)["parameters"], billions * 1e9, 0.001)

    def test_mfu_counts_the_operations_that_megatron_does(self):
        for name, sequence, each_token in [("llama-3-70b", 8192, 3.68e15 / 8192),
                                           ("deepseek-v3", 4096, 260e9)]:
            for keys, peak in ({}, 989e12), (dict(precision="fp8", recompute="full"), 1979e12):
                job = self.job(2, model=name, sequence=sequence, **keys)
                self.assert_near(job["tokens_per_s"], 4e6 * sequence / job["step_time_us"], 1e-3)
                self.assert_near(job["mfu"], job["tokens_per_s"] * each_token / (2 * peak), 0.01)

    def test_a_config_file_is_read_as_people_save_it(self):
        config = dict(SMALL, head_dim=None, rope_scaling=dict(factor=8.0), architectures=["L"])
        text = "\ufeff" + json.dumps(config, indent=2).replace("\n", "\r\n")
        self.write("my model/config.json", text)
        inline = self.job(2)
        for path in "my model/config.json", "my model":
            self.assertEqual(self.job(2, model=path), inline)

    def test_a_saved_scenario_runs_the_same(self):
        self.write("config.json", json.dumps(EXPERTS))
        for model in "config.json", EXPERTS, "mixtral-8x22b":
            first = self.results(self.scenario(4, model=model, ep=2, tp=2), "--out", "out")
            self.assertEqual(self.results("out/scenario.yaml"), first)

    def test_what_is_wrong_is_named(self):
        self.write("odd.json", json.dumps(dict(SMALL, model_type="mamba"), indent=1))
        for keys, part in [
                (dict(model="odd.json"), 'odd.json:2: weft does not know the model_type "mamba"'),
                (dict(model="llama3-70b"), "llama-3-70b"),
                (dict(model=dict(model_type="llama")), "hidden_size"),
                (dict(model=dict(SMALL, model_type="mixtral")), "num_local_experts"),
                (dict(gpu="a100", precision="fp8"), "no FP8"), (dict(forward="1ms"), "forward"),
                (dict(global_batch=5), "the next is 8"), (dict(ep=2), "no experts"),
                (dict(pp=4, vp=4), "use 3 at most"), (dict(cp=4, sequence=130), "cp must divide"),
                (dict(model=EXPERTS, ep=8), "GPUs of a stage"),
                (dict(pp=2, first_stage_layers=9), "first_stage_layers")]:
            self.assertIn(part, self.complaint(4, **keys))
        self.assertIn("nothing to interleave", self.complaint(4, exits=(0,), vp=2))


class Traffic(TrainingTest):
    def assert_sends(self, expected, gpus=2, **keys):
        """`expected` is what the mean rank sends in a step."""
        job = self.job(gpus, per_server=1, algorithm="ring", **keys)
        self.assert_near(job["bytes"] / gpus, expected, 0.001)

    def test_replicas(self):
        for keys, each_weight in [
                ({}, 2 * 4), (dict(gradients="bf16"), 2 * 2), (dict(sharding="zero1"), 4 + 2),
                (dict(sharding="zero1", overlap=False, bucket=0), 4 + 2),
                (dict(sharding="zero2"), 2 * 4 + 2), (dict(sharding="zero3"), 2 * (2 + 2 + 2))]:
            self.assert_sends(WEIGHTS * each_weight / 2, **keys)
        self.assert_sends(WEIGHTS * (6 / 2 + 2 / 2), 4, sharding="zero3", shard_groups=2)

    def test_tensor_parallelism(self):
        for keys, halves in [({}, 8), (dict(recompute="full"), 12), (dict(tp_overlap=True), 8),
                             (dict(sequence_parallel=True), 10)]:
            self.assert_sends(4 * LAYERS * halves * ACTIVATIONS / 2, tp=2, **keys)

    def test_pipelines(self):
        for vp in 1, 2, 4:
            self.assert_sends(4 * (2 * vp - 1) * ACTIVATIONS, pp=2, vp=vp)

    def test_context_parallelism(self):
        for exchange, width in [("ring", 3 * KV_WIDTH), ("allgather", 3 * KV_WIDTH),
                                ("alltoall", 2 * HIDDEN + KV_WIDTH)]:
            self.assert_sends(4 * LAYERS * SEQUENCE * width + 4 * WEIGHTS, cp=2,
                              cp_exchange=exchange)

    def test_experts_reduce_their_gradients_apart(self):
        shared = LAYERS * (ATTENTION_WEIGHTS + 8 * HIDDEN) + 2 * VOCABULARY * HIDDEN
        own = LAYERS * 4 * 3 * HIDDEN * FFN
        tokens = LAYERS * 4 * 2 * ACTIVATIONS / 2
        self.assert_sends(4 * shared * 1.5 + 4 * own + tokens, 4, model=EXPERTS, ep=2,
                          dispatch="alltoall")

    def test_deepep_sends_a_token_once_to_each_server_that_it_may_reach(self):
        """Drawn tokens give the number of servers."""
        dice = random.Random(1)
        model = dict(EXPERTS, num_local_experts=32, num_experts_per_tok=6, n_group=4)
        for top_groups in 2, 4:
            def servers():
                groups = dice.sample(range(4), top_groups)
                return len(set(dice.sample(groups * 8, 6)))

            one, two = (self.results(self.scenario(
                8, 2, model=dict(model, topk_group=top_groups), ep=8, global_batch=batch))
                ["counters"]["data_packets"] for batch in (8 * 8, 8 * 16))
            copies = sum(servers() for _ in range(5000)) / 5000 * 3 / 4
            self.assert_near((two - one) * 4096, 64 * LAYERS * 4 * ACTIVATIONS * copies, 0.06)


class Times(TrainingTest):
    def step(self, gpus=8, **keys):
        return self.job(gpus, **LLAMA | dict(global_batch=8) | keys)

    def test_the_bubble_shrinks_with_the_chunks(self):
        model = dict(SMALL, num_hidden_layers=16, vocab_size=1, hidden_size=8192)
        for vp in 1, 2, 4:
            job = self.job(4, model=model, sequence=4096, pp=4, vp=vp, global_batch=8)
            self.assert_near(job["pipeline_bubble_us"] / job["compute_us"], 3 / (vp * 8), 0.1)

    def test_each_overlap_hides_its_own_kind(self):
        experts = dict(model="mixtral-8x22b", ep=8, sequence=2048)
        for kind, key, layout in [("dp", "overlap", {}), ("dp", "gather_overlap", {}),
                                  ("tp", "tp_overlap", dict(tp=8, sequence_parallel=True)),
                                  ("pp", "pp_overlap", dict(pp=2, vp=4, tp=4)),
                                  ("ep", "ep_overlap", experts)]:
            hidden, exposed = (self.step(**layout, **{key: on}) for on in (True, False))
            self.assertLess(hidden[f"exposed_{kind}_us"], 0.8 * exposed[f"exposed_{kind}_us"], key)
            self.assertLess(hidden["step_time_us"], exposed["step_time_us"], key)

    def test_what_adds_work_adds_time(self):
        usual = self.step()["compute_us"]
        for keys, low, high in [(dict(recompute="full"), 1.25, 1.34), (dict(gpu="b200"), 0.4, 0.65),
                                (dict(recompute="selective"), 1.02, 1.08),
                                (dict(precision="fp8"), 0.6, 0.85),
                                (dict(attention="plain"), 1.5, 4)]:
            self.assert_between(self.step(**keys)["compute_us"] / usual, low, high)

    def test_uneven_routing_slows_the_experts_and_their_exchange(self):
        even, uneven = (self.step(model="mixtral-8x22b", ep=8, imbalance=each) for each in (1, 1.5))
        self.assert_between(uneven["compute_us"] / even["compute_us"], 1.2, 1.5)
        self.assert_between(uneven["exposed_ep_us"] / even["exposed_ep_us"], 1.3, 1.7)

    def test_a_lighter_last_stage_makes_room_for_the_logits(self):
        even, lighter = (self.step(4, pp=4, **keys) for keys in ({}, dict(last_stage_layers=5)))
        self.assertLess(lighter["compute_us"], even["compute_us"])

    def test_efficiency_is_found_from_one_run_as_the_manual_says(self):
        job = self.step(tp=2)
        measured = 1.25 * job["step_time_us"]
        for _ in range(2):
            job = self.step(tp=2, efficiency=job["efficiency"] * job["step_time_us"] / measured)
        self.assert_near(job["step_time_us"], measured, 0.015)

    def test_random_layouts_finish_and_their_parts_add_up(self):
        dice = random.Random(2)
        for turn in range(30):
            tp, cp, pp, dp = (dice.choice(degrees) for degrees in ([1, 2], [1, 2], [1, 2, 3], [2]))
            keys = dict(tp=tp, cp=cp, pp=pp, vp=dice.randint(1, min(pp, 3)), iterations=2,
                        global_batch=dp * dice.randint(1, 7), per_server=dice.choice([1, 2]),
                        sharding=dice.choice(["none", "zero1", "zero2", "zero3"]),
                        recompute=dice.choice(["none", "selective", "full"]),
                        cp_exchange=dice.choice(["ring", "allgather", "alltoall"]),
                        engine="packet" if turn % 5 == 0 else "flow")
            for key in "overlap", "tp_overlap", "pp_overlap", "sequence_parallel":
                keys[key] = dice.random() < 0.5
            if turn % 2:
                keys |= dict(model=EXPERTS, ep=dice.choice([2, 2 * cp]), etp=dice.choice([1, tp]),
                             imbalance=dice.choice([1, 1.5]), ep_overlap=dice.random() < 0.5)
            with self.subTest(keys):
                job = self.job(tp * cp * pp * dp, **keys)
                parts = [job[f"exposed_{kind}_us"] for kind in KINDS]
                self.assertAlmostEqual(sum(parts), job["exposed_communication_us"], delta=0.01)
                self.assertAlmostEqual(sum(parts) + job["compute_us"] + job["pipeline_bubble_us"],
                                       job["step_time_us"], delta=0.01)
                self.assertGreaterEqual(job["time_us"], job["ideal_us"])
                for kind in "cp", "ep", "pp":
                    self.assertTrue(keys.get(kind, 1) > 1 or job[f"exposed_{kind}_us"] == 0)

    def test_small_published_runs_are_within_a_tenth(self):
        runs = [run for run in published_runs() if run.gpus <= 64 and run.row["pp"] == "1"]
        self.assertGreater(len(runs), 3)
        for run in runs:
            job = self.results(self.write("run.json", json.dumps(run.scenario())))["jobs"]["train"]
            self.assert_near(job["step_time_us"] / 1e6, run.step_s, 0.1)


class Memory(TrainingTest):
    def test_bytes_for_each_parameter_are_megatrons(self):
        for sharding, each in ("none", 18), ("zero1", 6 + 12 / 4):
            job = self.job(4, model="llama-3-8b", sequence=1, sharding=sharding)
            self.assert_near(job["memory_per_gpu_bytes"], each * job["parameters"], 0.001)

    def test_activations_are_those_of_korthikanti_et_al(self):
        """Table 2 of arXiv 2205.05198, in units of s b h for a layer. The first stage holds all."""
        scores = 5 * 96 * 2048 / 12288
        for keys, units in [(dict(attention="plain"), 10 + 24 / 2 + scores / 2),
                            (dict(attention="plain", sequence_parallel=True), (34 + scores) / 2),
                            (dict(sequence_parallel=True), 34 / 2)]:
            one, two = (self.job(4, model="gpt-3-175b", sequence=2048, tp=2, pp=2, micro_batch=size,
                                 **keys)["memory_per_gpu_bytes"] for size in (1, 2))
            self.assert_near(two - one, 96 * 2048 * 12288 * units, 0.001)

    def test_the_warning_says_what_would_fit(self):
        keys = dict(model="llama-3-70b", sequence=8192, global_batch=64, tp=4, pp=2)
        warning = self.complaint(64, exits=(0,), **keys)
        self.assertIn("of memory on each GPU", warning)
        remedy = dict(re.findall(r"(\w+): (\w+)", warning.partition("would fit with")[2]))
        self.assertTrue(remedy)
        self.assertEqual(self.complaint(64, exits=(0,), **keys | remedy), "")


class Inference(ModelTest):
    USUAL = dict(kind="inference", model="llama-3-70b", prompt=1000, prefill="0-7", decode="8-23",
                 tp=8, rate=0.01, requests=3)

    def test_the_cache_follows_from_the_model(self):
        for model, each_token in [("llama-3-8b", 131_072), ("llama-3-405b", 516_096),
                                  ("qwen3-235b", 192_512), ("deepseek-v3", 70_272)]:
            self.assertEqual(self.job(24, model=model)["kv_cache_bytes"], 1000 * each_token)
        self.assertEqual(self.job(24, kv_precision="fp8")["kv_cache_bytes"], 1000 * 327_680 / 2)

    def test_each_decode_gpu_gets_the_heads_that_it_serves(self):
        for keys, copies in [(dict(prefill_tp=2), 1), (dict(decode_tp=4), 1),
                             (dict(decode_tp=16), 2), (dict(model="deepseek-v3"), 8)]:
            job = self.job(24, **keys)
            self.assertEqual(job["bytes"], 3 * copies * job["kv_cache_bytes"], keys)

    def test_the_first_token_waits_for_the_prefill_and_the_transfer(self):
        job = self.job(24, prefill_tp=2, requests=1, efficiency=0.5)
        self.assert_near(job["transfer_p50_us"], job["kv_cache_bytes"] / 2 / 50e3, 0.08)
        self.assert_between(job["prefill_us"] / (2 * 68.5e9 * 1000 / 989e6), 1, 1.2)
        first_token = job["prefill_us"] + job["transfer_p50_us"]
        self.assert_near(job["first_token_p50_us"], first_token, 1e-6)
        self.assert_near(job["transfer_share"], job["transfer_p50_us"] / first_token, 1e-3)

    def test_too_little_memory_and_too_many_requests_are_warned_of(self):
        self.assertIn("decode_tp: 2", self.complaint(24, exits=(0,), decode_tp=1))
        self.assertIn("queue only grows", self.complaint(24, exits=(0,), rate=1000))


class Output(TrainingTest):
    def test_the_summary_and_a_comparison_give_the_step(self):
        path = self.scenario(8, **LLAMA, global_batch=8, tp=2, pp=2)
        summary = self.weft("run", path).stdout
        for part in "step time", "tokens/s", "MFU", "of memory", "pipeline bubble", "exposed by tp":
            self.assertIn(part, summary)
        vary = "compare", path, "--vary", "jobs.job.precision=bf16,fp8"
        self.assertRegex(self.weft(*vary, "--out", "out").stdout, r"(?is)MFU.*bubble")
        rows = json.loads(self.weft(*vary, "--json").stdout)["runs"]
        for row, line in zip(rows, self.rows("out/runs.csv"), strict=True):
            for key in "mfu", "tokens_per_s", "exposed_tp_us":
                self.assertEqual(row[key], row["results"]["jobs"]["job"][key])
                self.assert_near(float(line[key]), row[key], 1e-3)

    def test_a_stage_with_more_work_is_no_slow_host(self):
        path = self.scenario(12, 4, **LLAMA, global_batch=8, tp=2, pp=3, iterations=2)
        for faults, slow in ("[]", []), ("[{kind: host-slow, host: 9, factor: 0.8}]", [["host9"]]):
            self.weft("run", path, "--set", f"faults={faults}", "--out", "out")
            findings = json.loads(self.weft("diagnose", "out", "--json").stdout)["findings"]
            self.assertEqual([each["where"] for each in findings if each["cause"] == "slow-host"],
                             slow)
        self.assertIn("job/data-parallel-0",
                      (self.folder / "out/telemetry/nccl-inspector.log").read_text())


if __name__ == "__main__":
    unittest.main()
