// The kind of job that moves each request's KV cache from prefill to decode hosts.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/histogram.hpp"
#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/job_kinds.hpp"
#include "workload/model/kernels.hpp"
#include "workload/model/model_config.hpp"
#include "workload/schedule.hpp"

namespace weft {
namespace {

/// What a model says of each request.
struct ServedModel {
  double parameters = 0;
  Bytes cache;
  std::int64_t cache_parts = 1;
  Time prefill;
  std::vector<std::string> warnings = {};
};

/// Each request has as many flows, which stand in a row.
class Inference final : public FlowList {
 public:
  /// `before_transfer` has each request's time from its arrival until its prefill ends.
  Inference(Traffic traffic, std::size_t shards, std::vector<Time> before_transfer,
            std::optional<ServedModel> model, const Repetition& repetition)
      : FlowList(std::move(traffic), repetition),
        shards_(shards),
        before_transfer_(std::move(before_transfer)),
        model_(std::move(model)) {}

  std::vector<std::string> warnings() const override {
    return model_ ? model_->warnings : std::vector<std::string>();
  }

  std::vector<Figure> figures(
      const std::vector<Time>& /*iterations*/,
      const std::function<RankOutcome(std::size_t)>& outcome) const override {
    std::vector<Time> transfers;
    std::vector<Time> first_tokens;
    double transferring = 0;
    double in_all = 0;
    for (const auto& [key, request] : requests_in(outcome)) {
      if (request.shards_done < shards_) continue;
      transferring += transfers.emplace_back(request.slowest).real();
      in_all += first_tokens.emplace_back(before_transfer_[key.second] + request.slowest).real();
    }
    std::vector<Figure> figures = {{"requests", static_cast<double>(transfers.size())}};
    if (transfers.empty()) return figures;
    add_quantiles("transfer", transfers, figures);
    if (!model_) return figures;
    add_quantiles("first_token", first_tokens, figures);
    figures.insert(figures.end(), {{"transfer_share", transferring / in_all},
                                   {"prefill_us", in_us(model_->prefill)},
                                   {"kv_cache_bytes", model_->cache.real()},
                                   {"parameters", std::round(model_->parameters)}});
    return figures;
  }

 private:
  /// A request's transfer ends with its slowest shard.
  struct Request {
    std::size_t shards_done = 0;
    Time slowest;
  };

  /// By iteration and number.
  std::map<std::pair<std::size_t, std::size_t>, Request> requests_in(
      const std::function<RankOutcome(std::size_t)>& outcome) const {
    std::map<std::pair<std::size_t, std::size_t>, Request> requests;
    for (std::size_t rank = 0; rank < hosts().size(); ++rank) {
      const std::vector<std::uint32_t>& sends = sends_of(rank);
      const std::vector<Time> times = outcome(rank).flow_times;
      for (std::size_t index = 0; index < times.size(); ++index) {
        if (times[index] == kNever) continue;
        Request& request = requests[{index / sends.size(), sends[index % sends.size()] / shards_}];
        ++request.shards_done;
        request.slowest = std::max(request.slowest, times[index]);
      }
    }
    return requests;
  }

  static void add_quantiles(const std::string& name, std::vector<Time>& times,
                            std::vector<Figure>& figures) {
    std::ranges::sort(times);
    const auto quantile = [&times](double share) {
      return in_us(times[static_cast<std::size_t>(nearest_rank(share, std::ssize(times)))]);
    };
    figures.insert(figures.end(), {{name + "_p50_us", quantile(0.5)},
                                   {name + "_p99_us", quantile(0.99)},
                                   {name + "_max_us", in_us(times.back())}});
  }

  std::size_t shards_;
  std::vector<Time> before_transfer_;
  std::optional<ServedModel> model_;
};

/// The instances that prefill, or those that decode.
struct Pool {
  std::string name;
  std::vector<HostId> hosts;
  std::int64_t tp = 1;
  Where tp_where;

  std::size_t instances() const { return hosts.size() / static_cast<std::size_t>(tp); }
  HostId host(std::size_t instance, std::int64_t rank) const {
    return hosts[instance * static_cast<std::size_t>(tp) + static_cast<std::size_t>(rank)];
  }
};

Pool read_pool(const Value& job, const std::string& key, const JobSite& site) {
  const Value& tp = job[key + "_tp"].given() ? job[key + "_tp"] : job["tp"];
  Pool pool{key, site.hosts(job[key], key), tp.integer(), tp.where()};
  if (std::ssize(pool.hosts) % pool.tp != 0) {
    refuse(job[key].where(), "{}: {} hosts do not form instances of tp {}; list a multiple of it",
           key, pool.hosts.size(), pool.tp);
  }
  return pool;
}

void refuse_common_hosts(const Value& job, const Pool& prefill, const Pool& decode) {
  std::vector<HostId> both = prefill.hosts;
  both.insert(both.end(), decode.hosts.begin(), decode.hosts.end());
  std::ranges::sort(both);
  if (const auto twice = std::ranges::adjacent_find(both); twice != both.end()) {
    refuse(job["decode"].where(), "host {} is in both prefill and decode; keep it in one", *twice);
  }
}

/// One forward pass over the prompt. Its all-reduces are timed at NVLink's rate, not simulated.
Time prefill_time(const Transformer& model, const Kernels& kernels, const Slice& prompt,
                  const Servers& servers) {
  Slice last_token = prompt;
  last_token.tokens = 1;
  Work work = embedding_work(model, prompt) + head_work(model, last_token, Direction::forward);
  for (std::int64_t layer = 0; layer < model.layers(); ++layer) {
    const bool has_experts = model.has_experts[static_cast<std::size_t>(layer)];
    work = work + layer_work(model, prompt, has_experts, Direction::forward).all();
  }
  const double all_reduces = 2 * static_cast<double>(model.layers());
  const double bits_each = 8 * kValueBytes * prompt.tokens * model.hidden * 2 * (1 - 1 / prompt.tp);
  return time_of_seconds(kernels.seconds(work) +
                         all_reduces * bits_each / servers.nvlink_rate.real());
}

std::optional<std::string> serving_memory_warning(const ServedModel& served, const Kernels& kernels,
                                                  const Pool& pool) {
  const Gpu& gpu = kernels.gpu();
  const auto needed = [&](std::int64_t tp) {
    return served.parameters * (kernels.is_fp8() ? 1 : kValueBytes) / static_cast<double>(tp) +
           served.cache.real() / static_cast<double>(std::min(tp, served.cache_parts));
  };
  std::int64_t enough = pool.tp;
  while (enough <= limits::kHosts && needed(enough) > gpu.memory.real()) enough *= 2;
  if (enough == pool.tp) return std::nullopt;
  return fmt::format(
      "needs {:.0f} GiB of memory on each {} GPU for the weights and one cache, but the {} has "
      "{:.0f} GiB; {}",
      std::ceil(needed(pool.tp) / (1_GiB).real()), pool.name, gpu.name, gpu.memory / 1_GiB,
      enough > limits::kHosts ? "shorten the prompt"
                              : fmt::format("it would fit with {}_tp: {}", pool.name, enough));
}

ServedModel read_served_model(const Value& job, const Pool& prefill, const Pool& decode,
                              const Servers& servers) {
  const Transformer model = read_model(job["model"]);
  const Kernels kernels(job, servers);
  const auto tokens = static_cast<double>(job["prompt"].integer());
  const double cache =
      tokens * model.cached_values() * (job["kv_precision"].text() == "fp8" ? 1 : kValueBytes);
  if (cache > limits::kMessageSize.real()) {
    refuse(job["prompt"].where(), "prompt: its cache would be {:.3g} bytes; shorten it", cache);
  }
  const auto tp = static_cast<double>(prefill.tp);
  const Slice prompt{.tokens = tokens,
                     .sequence = tokens,
                     .tp = tp,
                     .etp = tp,
                     .fp8 = kernels.is_fp8(),
                     .flash = job["attention"].text() == "flash"};
  ServedModel served{model.parameters(), Bytes(std::llround(cache)), model.cache_parts(),
                     prefill_time(model, kernels, prompt, servers)};
  for (const Pool* pool : {&prefill, &decode}) {
    if (model.heads % pool->tp != 0) {
      refuse(pool->tp_where, "the {} instances' tp must divide the model's {} attention heads",
             pool->name, model.heads);
    }
    if (auto warning = serving_memory_warning(served, kernels, *pool)) {
      served.warnings.push_back(std::move(*warning));
    }
  }
  const double busy =
      job["rate"].number() * (served.prefill / 1_s) / static_cast<double>(prefill.instances());
  if (busy > 1) {
    served.warnings.push_back(fmt::format(
        "gets requests faster than it can prefill them, so their queue only grows; lower rate to "
        "under {:.3g}, or add prefill hosts",
        job["rate"].number() / busy));
  }
  return served;
}

/// A rank of a decode instance needs so many of the cache's equal `units` from a prefill rank.
struct CacheShard {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t units = 1;

  Bytes size_in(Bytes cache) const {
    const Extent whole{0_B, cache};
    return whole.part(end, units).offset - whole.part(first, units).offset;
  }
};

/// An instance divides the cache into `most_parts` at most. Where prefill ranks hold copies of a
/// part, they take turns to send it.
std::vector<CacheShard> cache_shards(std::int64_t prefill_tp, std::int64_t decode_tp,
                                     std::int64_t most_parts) {
  const std::int64_t held = std::min(prefill_tp, most_parts);
  const std::int64_t wanted = std::min(decode_tp, most_parts);
  const std::int64_t units = std::lcm(held, wanted);
  std::vector<CacheShard> shards;
  for (std::int64_t to = 0; to < decode_tp; ++to) {
    const std::int64_t own = to * wanted / decode_tp;
    const std::int64_t end = (own + 1) * (units / wanted);
    for (std::int64_t first = own * (units / wanted); first < end; first = shards.back().end) {
      const std::int64_t part = first / (units / held);
      shards.push_back({divide_up(part * prefill_tp, held) + to % (prefill_tp / held), to, first,
                        std::min(end, (part + 1) * (units / held)), units});
    }
  }
  return shards;
}

std::unique_ptr<Workload> build_inference(const Value& job, const JobSite& site) {
  const Pool prefill = read_pool(job, "prefill", site);
  const Pool decode = read_pool(job, "decode", site);
  refuse_common_hosts(job, prefill, decode);
  std::optional<ServedModel> model;
  if (job["model"].given()) model = read_served_model(job, prefill, decode, site.servers);
  const std::vector<CacheShard> shards =
      cache_shards(prefill.tp, decode.tp, model ? model->cache_parts : limits::kHosts);
  const std::int64_t requests = job["requests"].integer();
  if (requests * std::ssize(shards) > limits::kFlows) {
    refuse(job.where(), "requests x tp is past the limit of {} flows; use fewer requests",
           with_commas(limits::kFlows));
  }
  const double mean_gap = (1_s).real() / job["rate"].number();
  if (mean_gap * static_cast<double>(requests) > limits::kDuration.real()) {
    refuse(job["rate"].where(), "{} requests would take over a day at this rate; raise it",
           requests);
  }
  const SizeDistribution sizes = model ? SizeDistribution{{{model->cache, 1}}} : site.sizes(job);

  Traffic traffic;
  std::vector<Time> before_transfer;
  std::vector<Time> busy_until(prefill.instances());
  std::map<std::pair<HostId, HostId>, std::uint32_t> connections;
  Random random = site.repetition.seed.of("requests").stream();
  double at = 0;
  for (std::int64_t request = 0; request < requests; ++request) {
    const std::size_t from = random.below(prefill.instances());
    const std::size_t to = random.below(decode.instances());
    const Bytes cache = sizes.draw(random);
    const Time arrival(static_cast<std::int64_t>(at));
    const Time prefilled = busy_until[from] =
        std::max(busy_until[from], arrival) + (model ? model->prefill : Time{});
    if (prefilled > limits::kDuration * 2) {
      refuse(job.where(), "prefilling {} requests would take days; use fewer", requests);
    }
    before_transfer.push_back(prefilled - arrival);
    for (const CacheShard& shard : shards) {
      Flow flow{prefill.host(from, shard.from), decode.host(to, shard.to), shard.size_in(cache),
                prefilled};
      flow.shares_with =
          connections.emplace(std::pair(flow.src, flow.dst), traffic.flows.size()).first->second;
      traffic.flows.push_back(flow);
    }
    at += mean_gap * random.exponential();
  }
  return std::make_unique<Inference>(std::move(traffic), shards.size(), std::move(before_transfer),
                                     std::move(model), site.repetition);
}

}  // namespace

void add_inference(JobKinds& kinds) {
  const auto degree = [](const char* key, const char* fallback, const char* help) {
    return param::integer(key, fallback, help).range(1, limits::kHosts);
  };
  const Params own = {
      param::members("prefill", "The hosts that compute prompts").required(),
      param::members("decode", "The hosts that generate tokens").required(),
      degree("tp", "1", "Hosts in an instance. Each sends or gets its share of a cache"),
      degree("prefill_tp", "", "The same for a prefill instance; `tp` by default"),
      degree("decode_tp", "", "The same for a decode instance; `tp` by default"),
      param::number("rate", "", "Requests a second, at random times").required().range(1e-3, 1e9),
      param::integer("requests", "100", "How many there are").range(1, limits::kFlows),
      model_param(),
      param::integer("prompt", "", "Tokens in a request")
          .required()
          .range(1, 1e8)
          .only_with("model"),
      param::word("kv_precision", "bf16", {"bf16", "fp8"}, "That of the KV cache")
          .only_with("model")};
  Params sizes = size_or_sizes("The KV cache of one request");
  for (Param& param : sizes) param = std::move(param).only_without("model");
  kinds.add({"inference", "Each request's KV cache goes from a prefill to a decode instance",
             own + kernel_params() + sizes},
            build_inference);
}

}  // namespace weft
