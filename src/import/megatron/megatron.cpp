#include "import/megatron/megatron.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "import/megatron/launch_flags.hpp"
#include "io/words.hpp"

namespace weft {
namespace {

/// Flags that change a step, but for which weft has no key.
constexpr std::array kFlagsLeftOut = {"cpu-offloading-num-layers",
                                      "optimizer-cpu-offload",
                                      "fine-grained-activation-offloading",
                                      "use-tp-pp-dp-mapping",
                                      "fp8-param-gather",
                                      "fp4-format",
                                      "rampup-batch-size",
                                      "window-size",
                                      "hybrid-override-pattern",
                                      "recompute-modules",
                                      "moe-expert-capacity-factor"};

/// The defaults are those of Megatron Core 0.13.
class MegatronReader {
 public:
  MegatronReader(const SourceFile& file, Draft& draft)
      : flags_(file), name_(file.name()), draft_(draft) {}

  MegatronJob read() && {
    job_.keys.edit("model") = read_model_keys();
    set("sequence",
        flags_.needed_count(flags_.has("encoder-seq-length") && !flags_.has("seq-length")
                                ? "encoder-seq-length"
                                : "seq-length"));
    read_layout();
    read_stages();
    read_sharding();
    read_kernels();
    if (flags_.has("num-experts")) read_dispatch();
    report_the_rest();
    return std::move(job_);
  }

 private:
  template <class T>
  void set(const char* key, T value) {
    job_.keys.edit(key) = Value(std::move(value));
  }
  void set_word(const char* key, const char* word) { set(key, std::string(word)); }
  void copy_count(Value& to, const char* key, const char* flag, std::int64_t least = 1) const {
    if (const auto count = flags_.count(flag, least)) to.edit(key) = Value(*count);
  }
  std::int64_t degree(const char* flag) const {
    const std::int64_t count = flags_.count(flag).value_or(1);
    if (count <= limits::kHosts) return count;
    refuse(flags_.where(flag), "--{} is past the limit of {}; check it", flag,
           with_commas(limits::kHosts));
  }

  const char* model_type() const {
    if (flags_.has("multi-latent-attention")) return "deepseek_v3";
    if (!flags_.has("swiglu")) return flags_.has("squared-relu") ? "nemotron" : "gpt_neox";
    return flags_.has("num-experts") ? "mixtral" : "llama";
  }

  Value read_model_keys() {
    const std::int64_t hidden = flags_.needed_count("hidden-size");
    const std::int64_t usual_ffn = flags_.has("swiglu") ? hidden * 8 / 3 / 64 * 64 : 4 * hidden;
    Value model =
        map_of({{"model_type", std::string(model_type())},
                {"num_hidden_layers", flags_.needed_count("num-layers")},
                {"hidden_size", hidden},
                {"intermediate_size", flags_.count("ffn-hidden-size").value_or(usual_ffn)},
                {"num_attention_heads", flags_.needed_count("num-attention-heads")},
                {"vocab_size", read_vocabulary()},
                {"tie_word_embeddings", !flags_.has("untie-embeddings-and-output-weights")}});
    if (flags_.has("group-query-attention")) {
      model.edit("num_key_value_heads") = Value(flags_.count("num-query-groups").value_or(1));
    }
    copy_count(model, "head_dim", "kv-channels");
    copy_count(model, "num_nextn_predict_layers", "mtp-num-layers", 0);
    if (flags_.has("multi-latent-attention")) {
      flags_.needed_count("num-experts");
      copy_count(model, "q_lora_rank", "q-lora-rank");
      model.edit("kv_lora_rank") = Value(flags_.count("kv-lora-rank").value_or(32));
      model.edit("qk_nope_head_dim") = Value(flags_.count("qk-head-dim").value_or(128));
      model.edit("qk_rope_head_dim") = Value(flags_.count("qk-pos-emb-head-dim").value_or(64));
      model.edit("v_head_dim") = Value(flags_.count("v-head-dim").value_or(128));
    }
    if (flags_.has("num-experts")) read_experts(model);
    return model;
  }

  /// Padded, so that each tensor-parallel rank has a round share.
  std::int64_t read_vocabulary() {
    constexpr std::int64_t kGpt2 = 50'257;
    if (const auto padded = flags_.count("padded-vocab-size")) return *padded;
    const bool is_gpt2 =
        flags_.has("merge-file") || flags_.text("tokenizer-type").starts_with("GPT2");
    if (!flags_.has("vocab-size") && !is_gpt2) {
      draft_.warn(
          "{} leaves the vocabulary to its tokenizer, so GPT-2's {} tokens are assumed; correct "
          "the model's vocab_size",
          name_, with_commas(kGpt2));
    }
    const std::int64_t unit = flags_.count("make-vocab-size-divisible-by").value_or(128) *
                              degree("tensor-model-parallel-size");
    return divide_up(flags_.count("vocab-size").value_or(kGpt2), unit) * unit;
  }

  void read_experts(Value& model) const {
    const bool is_latent = flags_.has("multi-latent-attention");
    copy_count(model, is_latent ? "n_routed_experts" : "num_local_experts", "num-experts");
    model.edit("num_experts_per_tok") = Value(flags_.count("moe-router-topk").value_or(2));
    copy_count(model, "moe_intermediate_size", "moe-ffn-hidden-size");
    copy_count(model, "shared_expert_intermediate_size", "moe-shared-expert-intermediate-size");
    copy_count(model, "n_group", "moe-router-num-groups");
    copy_count(model, "topk_group", "moe-router-group-topk");
    if (!flags_.has("moe-layer-freq") || is_digits(flags_.text("moe-layer-freq"))) {
      return copy_count(model, "moe_layer_freq", "moe-layer-freq");
    }
    std::int64_t layers = 0;
    for (const char letter : flags_.pattern("moe-layer-freq")) {
      if (letter == '0') model.edit("mlp_only_layers").edit_items().emplace_back(layers);
      if (letter == '0' || letter == '1') ++layers;
    }
    if (layers != flags_.needed_count("num-layers")) {
      refuse(flags_.where("moe-layer-freq"),
             "--moe-layer-freq lists {} layers, not the {} of "
             "--num-layers; correct one",
             layers, flags_.needed_count("num-layers"));
    }
  }

  void read_layout() {
    const std::int64_t tp = degree("tensor-model-parallel-size");
    const std::int64_t cp = degree("context-parallel-size");
    const std::int64_t pp = degree("pipeline-model-parallel-size");
    const std::int64_t ep = degree("expert-model-parallel-size");
    // Unless it is told otherwise, Megatron divides an expert as it does any other layer.
    std::int64_t etp = flags_.has("num-experts") ? tp : 1;
    if (flags_.has("expert-tensor-parallel-size")) etp = degree("expert-tensor-parallel-size");
    const std::int64_t replica = tp * cp * pp;
    read_gpus(std::min(std::lcm(tp * cp, etp * ep), limits::kHosts) * pp, replica);
    const std::int64_t dp = job_.gpus / replica;
    const std::int64_t micro_batch = degree("micro-batch-size");
    set("global_batch", flags_.count("global-batch-size").value_or(micro_batch * dp));
    set("micro_batch", micro_batch);
    for (const auto& [key, count] :
         {std::pair("tp", tp), {"cp", cp}, {"pp", pp}, {"dp", dp}, {"ep", ep}, {"etp", etp}}) {
      if (count > 1 || std::string_view(key) == "dp") set(key, count);
    }
    if (flags_.has("sequence-parallel")) set("sequence_parallel", true);
    if (flags_.has("tp-comm-overlap")) set("tp_overlap", true);
    const std::string exchange = flags_.text("cp-comm-type");
    if (exchange == "a2a") set_word("cp_exchange", "alltoall");
    if (exchange == "allgather" || exchange == "all_gather") set_word("cp_exchange", "allgather");
    if (exchange == "a2a+p2p") left_out_.emplace_back("--cp-comm-type a2a+p2p");
  }

  void read_gpus(std::int64_t least, std::int64_t replica) {
    job_.gpus_per_server =
        flags_.known_count({"nproc-per-node", "gpus-per-node", "ntasks-per-node", "GPUS_PER_NODE"})
            .value_or(job_.gpus_per_server);
    const auto servers = flags_.known_count({"nnodes", "nodes", "NNODES", "NUM_NODES"});
    // Without --nnodes, torchrun takes one.
    const bool is_one_server = flags_.has("nproc-per-node") && !flags_.has("nnodes");
    job_.gpus = servers || is_one_server ? servers.value_or(1) * job_.gpus_per_server
                                         : flags_.known_count({"WORLD_SIZE"}).value_or(0);
    if (job_.gpus > 0 && job_.gpus % replica == 0 && job_.gpus >= least) return;
    const std::string stated =
        job_.gpus == 0 ? "does not say on how many GPUs it runs"
                       : fmt::format("has {} GPUs, which its layout does not fit", job_.gpus);
    job_.gpus = std::max(least, replica);
    draft_.warn("{} {}, so the fewest that do, {}, are assumed; give torchrun's --nnodes", name_,
                stated, job_.gpus);
  }

  void read_stages() {
    const std::int64_t pp = degree("pipeline-model-parallel-size");
    if (pp == 1) return;
    std::int64_t vp = degree("num-virtual-stages-per-pipeline-rank");
    if (flags_.has("num-layers-per-virtual-pipeline-stage")) {
      const std::int64_t layers = flags_.needed_count("num-layers") +
                                  (flags_.has("account-for-embedding-in-pipeline-split") ? 1 : 0) +
                                  (flags_.has("account-for-loss-in-pipeline-split") ? 1 : 0);
      vp = layers / (pp * degree("num-layers-per-virtual-pipeline-stage"));
    }
    if (flags_.has("pipeline-model-parallel-layout")) {
      vp = (std::ranges::count(flags_.pattern("pipeline-model-parallel-layout"), '|') + 1) / pp;
      draft_.note(
          "Of the pipeline's layout only the number of chunks is kept, and the layers are "
          "spread evenly over them.");
    }
    if (vp > 1) set("vp", vp);
    if (vp <= 1 || flags_.has("no-overlap-p2p-communication")) set("pp_overlap", false);
    copy_count(job_.keys, "first_stage_layers", "decoder-first-pipeline-num-layers", 0);
    if (const auto last = flags_.count("decoder-last-pipeline-num-layers", 0)) {
      set("last_stage_layers", *last + flags_.count("mtp-num-layers", 0).value_or(0));
    }
  }

  const char* sharding() const {
    if (flags_.has("use-torch-fsdp2")) return "zero3";
    if (flags_.has("use-custom-fsdp") || flags_.has("use-megatron-fsdp")) {
      const std::string strategy = flags_.text("data-parallel-sharding-strategy");
      if (strategy == "optim_grads_params") return "zero3";
      if (strategy == "optim_grads") return "zero2";
      if (strategy == "optim") return "zero1";
    }
    return flags_.has("use-distributed-optimizer") ? "zero1" : "none";
  }

  void read_sharding() {
    const std::string_view chosen = sharding();
    const bool is_fsdp = chosen == "zero2" || chosen == "zero3";
    const bool overlaps = is_fsdp || flags_.has("overlap-grad-reduce");
    set_word("sharding", sharding());
    copy_count(job_.keys, "shard_groups", "num-distributed-optimizer-instances");
    set("overlap", overlaps);
    if (chosen == "zero1" && overlaps != flags_.has("overlap-param-gather")) {
      set("gather_overlap", !overlaps);
    }
    const bool is_narrow = !flags_.has("accumulate-allreduce-grads-in-fp32") &&
                           (flags_.has("fp16") || flags_.has("grad-reduce-in-bf16"));
    set_word("gradients", is_narrow ? "bf16" : "fp32");
    if (const auto weights = flags_.count("ddp-bucket-size")) {
      set("bucket", Bytes(*weights * (is_narrow ? 2 : 4)));
    }
  }

  void read_kernels() {
    if (flags_.has("fp8-format")) set_word("precision", "fp8");
    if (!flags_.has("bf16") && !flags_.has("fp16")) {
      draft_.warn("{} has neither --bf16 nor --fp16, but weft trains in 16 bits", name_);
    }
    const std::string backend = flags_.text("attention-backend");
    const bool is_local =
        flags_.text("transformer-impl") == "local" || flags_.has("use-legacy-models");
    if (backend == "unfused" || backend == "local" || (is_local && !flags_.has("use-flash-attn"))) {
      set_word("attention", "plain");
    }
    const std::string granularity = flags_.text("recompute-granularity");
    if (granularity == "full" || flags_.has("checkpoint-activations")) {
      set_word("recompute", "full");
    } else if (granularity == "selective" || flags_.has("recompute-activations")) {
      set_word("recompute", "selective");
    }
    if (flags_.text("recompute-method") == "block") {
      left_out_.emplace_back("--recompute-method block");
    }
  }

  void read_dispatch() {
    const bool is_deep_ep =
        flags_.has("moe-enable-deepep") || flags_.text("moe-token-dispatcher-type") == "flex";
    set_word("dispatch", is_deep_ep ? "deepep" : "alltoall");
    if (flags_.has("overlap-moe-expert-parallel-comm")) set("ep_overlap", true);
  }

  void report_the_rest() {
    for (const char* flag : kFlagsLeftOut) {
      if (flags_.has(flag)) left_out_.push_back(fmt::format("--{}", flag));
    }
    if (!left_out_.empty()) {
      draft_.warn("{}: left out, though they change a step: {}", name_, fmt::join(left_out_, ", "));
    }
    if (flags_.undecided_lines().empty()) return;
    draft_.warn("{}: weft cannot decide the condition on line {}, and leaves out what it would set",
                name_, fmt::join(flags_.undecided_lines(), " or "));
  }

  LaunchFlags flags_;
  std::string name_;
  Draft& draft_;
  MegatronJob job_;
  std::vector<std::string> left_out_;
};

}  // namespace

bool is_megatron_launch(const SourceFile& file) {
  return (file.contains("--num-layers") || file.contains("--num_layers")) &&
         (file.contains("--hidden-size") || file.contains("--hidden_size") ||
          file.contains("pretrain_"));
}

MegatronJob read_megatron_launch(const SourceFile& file, Draft& draft) {
  return MegatronReader(file, draft).read();
}

}  // namespace weft
