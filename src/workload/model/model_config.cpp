#include "workload/model/model_config.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <filesystem>

#include "core/spelling.hpp"
#include "io/document.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

struct BuiltInModel {
  const char* name;
  const char* config;
};

// The shapes are those of each model's published config.json. GPT-3 is as Megatron-LM trains it.
constexpr auto kBuiltInModels = std::to_array<BuiltInModel>({
    {"llama-3-8b",
     "{model_type: llama, num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 14336, "
     "num_attention_heads: 32, num_key_value_heads: 8, vocab_size: 128256}"},
    {"llama-3-70b",
     "{model_type: llama, num_hidden_layers: 80, hidden_size: 8192, intermediate_size: 28672, "
     "num_attention_heads: 64, num_key_value_heads: 8, vocab_size: 128256}"},
    {"llama-3-405b",
     "{model_type: llama, num_hidden_layers: 126, hidden_size: 16384, intermediate_size: 53248, "
     "num_attention_heads: 128, num_key_value_heads: 8, vocab_size: 128256}"},
    {"gpt-3-175b",
     "{model_type: gpt_neox, num_hidden_layers: 96, hidden_size: 12288, intermediate_size: 49152, "
     "num_attention_heads: 96, vocab_size: 51200, tie_word_embeddings: true}"},
    {"mixtral-8x22b",
     "{model_type: mixtral, num_hidden_layers: 56, hidden_size: 6144, intermediate_size: 16384, "
     "num_attention_heads: 48, num_key_value_heads: 8, vocab_size: 32000, num_local_experts: 8, "
     "num_experts_per_tok: 2}"},
    {"qwen3-235b",
     "{model_type: qwen3_moe, num_hidden_layers: 94, hidden_size: 4096, intermediate_size: 12288, "
     "num_attention_heads: 64, num_key_value_heads: 4, head_dim: 128, vocab_size: 151936, "
     "num_experts: 128, num_experts_per_tok: 8, moe_intermediate_size: 1536}"},
    {"deepseek-v3",
     "{model_type: deepseek_v3, num_hidden_layers: 61, hidden_size: 7168, "
     "intermediate_size: 18432, num_attention_heads: 128, vocab_size: 129280, "
     "n_routed_experts: 256, n_shared_experts: 1, num_experts_per_tok: 8, "
     "moe_intermediate_size: 2048, first_k_dense_replace: 3, n_group: 8, topk_group: 4, "
     "q_lora_rank: 1536, kv_lora_rank: 512, qk_nope_head_dim: 128, qk_rope_head_dim: 64, "
     "v_head_dim: 128, num_nextn_predict_layers: 1}"},
});

/// What a config.json does not say in any other key.
struct ModelType {
  const char* name;
  bool gated = true;
  const char* experts_key = nullptr;  ///< which it must have
  bool is_latent = false;
};

constexpr auto kModelTypes = std::to_array<ModelType>({
    {"llama"},
    {"mistral"},
    {"qwen2"},
    {"qwen3"},
    {"gpt_neox", false},
    {"nemotron", false},
    {"mixtral", true, "num_local_experts"},
    {"qwen2_moe", true, "num_experts"},
    {"qwen3_moe", true, "num_experts"},
    {"deepseek_v2", true, "n_routed_experts", true},
    {"deepseek_v3", true, "n_routed_experts", true},
});

template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

class ConfigReader {
 public:
  explicit ConfigReader(const Value& config) : config_(config) {}

  Transformer read() const {
    const ModelType& type = read_type();
    Transformer model;
    model.gated = type.gated;
    model.hidden = size("hidden_size");
    model.ffn = size("intermediate_size");
    model.vocabulary = size("vocab_size");
    if (const Value& tied = config_["tie_word_embeddings"]; tied.given()) {
      model.tied = read_as(tied, "tie_word_embeddings", parse_boolean);
    }
    model.mtp_layers = count("num_nextn_predict_layers", 0, kMostLayers, 0);
    model.has_experts.resize(
        static_cast<std::size_t>(count("num_hidden_layers", 1, kMostLayers) + model.mtp_layers));
    read_attention(type, model);
    const char* experts_key = type.experts_key;
    for (const char* key : {"num_local_experts", "num_experts", "n_routed_experts"}) {
      if (config_[key].given()) experts_key = key;
    }
    if (experts_key != nullptr) read_experts(experts_key, model);
    return model;
  }

 private:
  static constexpr std::int64_t kMostLayers = 10'000;
  static constexpr std::int64_t kMostUnits = 10'000'000;
  static constexpr std::int64_t kMostExperts = 65'536;
  static constexpr std::int64_t kMostGroups = 1024;

  std::int64_t count(const char* key, std::int64_t least, std::int64_t most,
                     std::optional<std::int64_t> fallback = {}) const {
    refuse_repeats(config_, {key});
    if (config_[key].given()) return integer_in(config_[key], key, least, most);
    if (fallback) return *fallback;
    refuse(config_.where(), "the model has no {}; add it, as its config.json gives it",
           in_quotes(key));
  }
  double size(const char* key) const { return static_cast<double>(count(key, 1, kMostUnits)); }
  double size_or_0(const char* key) const {
    return static_cast<double>(count(key, 0, kMostUnits, 0));
  }

  const ModelType& read_type() const {
    const Value& written = config_["model_type"];
    const std::string known = fmt::to_string(fmt::join(names_in(kModelTypes), ", "));
    if (!written.is_scalar()) {
      refuse(config_.where(), "the model has no \"model_type\"; give it one of {}", known);
    }
    for (const ModelType& type : kModelTypes) {
      if (same_name(type.name, trimmed(written.text()))) return type;
    }
    refuse(written.where(), "weft does not know the model_type {}; it knows {}",
           in_quotes(written.text()), known);
  }

  void read_attention(const ModelType& type, Transformer& model) const {
    model.kv_heads = model.heads = count("num_attention_heads", 1, kMostUnits);
    if (type.is_latent) {
      model.latent = {size_or_0("q_lora_rank"), size("kv_lora_rank"), size("qk_rope_head_dim")};
      model.key_size = size("qk_nope_head_dim") + model.latent->rope_size;
      model.value_size = size("v_head_dim");
      return;
    }
    model.kv_heads = count("num_key_value_heads", 1, model.heads, model.heads);
    const double stated = size_or_0("head_dim");
    model.key_size = model.value_size =
        stated > 0 ? stated : model.hidden / static_cast<double>(model.heads);
  }

  void read_experts(const char* key, Transformer& model) const {
    model.experts = Transformer::Experts{};
    Transformer::Experts& experts = *model.experts;
    experts.count = count(key, 1, kMostExperts);
    experts.ffn =
        config_["moe_intermediate_size"].given() ? size("moe_intermediate_size") : model.ffn;
    experts.shared_ffn =
        size_or_0("shared_expert_intermediate_size") + size_or_0("n_shared_experts") * experts.ffn;
    experts.groups = count("n_group", 1, std::min(experts.count, kMostGroups), 1);
    experts.top_groups = count("topk_group", 1, experts.groups, experts.groups);
    experts.top_k =
        count("num_experts_per_tok", 1, experts.count * experts.top_groups / experts.groups);

    const std::int64_t first = count("first_k_dense_replace", 0, kMostLayers, 0);
    const std::int64_t every = count("moe_layer_freq", 1, kMostLayers, 1);
    const std::int64_t step = count("decoder_sparse_step", 1, kMostLayers, 1);
    for (std::int64_t layer = first; layer < std::ssize(model.has_experts); ++layer) {
      model.has_experts[static_cast<std::size_t>(layer)] =
          layer % every == 0 && (layer + 1) % step == 0;
    }
    for (const Value& layer : items_of(config_["mlp_only_layers"], "mlp_only_layers")) {
      model.has_experts[static_cast<std::size_t>(
          integer_in(layer, "mlp_only_layers", 0, model.layers() - 1))] = false;
    }
  }

  const Value& config_;
};

Value read_config_file(const Value& model) {
  std::filesystem::path path = model.text();
  std::error_code absent;
  if (!exists(path, absent) && path.extension() != ".json") {
    const std::string name = path.filename().string();
    refuse(model.where(), "model: {} is neither a built-in model nor a file; {}", in_quotes(name),
           suggest(name, names_in(kBuiltInModels)));
  }
  if (is_directory(path, absent)) path /= "config.json";
  Value config = parse_json_document(SourceFile::read(path, model.where()));
  entries_of(config, "a model's config.json");
  return config;
}

}  // namespace

Param model_param() {
  Param model =
      param::path("model", "A built-in model, a Hugging Face `config.json`, or that file's keys")
          .or_keys();
  model.words = names_in(kBuiltInModels);
  return model;
}

Transformer read_model(const Value& model) {
  if (model.is<Value::Map>()) return ConfigReader(model).read();
  for (const auto& [name, config] : kBuiltInModels) {
    if (model.text() == name) return ConfigReader(parse_yaml(config, {}, false)).read();
  }
  return ConfigReader(read_config_file(model)).read();
}

}  // namespace weft
