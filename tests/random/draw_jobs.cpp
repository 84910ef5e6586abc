// One to three jobs of any kind, each of a few hundred packets.
#include <numeric>

#include "draw.hpp"
#include "scenario/schema.hpp"

namespace weft {
namespace {

class JobDraw {
 public:
  /// `pool` has the hosts that it may use.
  JobDraw(Draw& draw, const Scenario& fabric, std::string name, std::vector<int> pool)
      : draw_(draw),
        dice_(draw.dice),
        fabric_(fabric),
        name_(std::move(name)),
        hosts_(std::move(pool)) {
    if (dice_.chance(0.5)) dice_.shuffle(hosts_);
    if (dice_.chance(0.4)) hosts_.resize(static_cast<std::size_t>(dice_.between(2, ranks())));
    Bytes mtu = Bytes::max();
    for (const auto& nic : fabric.nics.variants) mtu = std::min(mtu, nic.config.framing.mtu);
    budget_ = mtu * dice_.between(50, 600);
  }

  Keys keys() {
    const std::string kind =
        dice_.one_of({"flows", "incast", "incast", "shift", "permutation", "poisson", "allreduce",
                      "allreduce", "allgather", "reducescatter", "alltoall", "broadcast",
                      "sendrecv", "training", "training", "inference", "file", "trace", "trace"});
    keys_.add("name", name_).add("kind", kind);
    const bool is_pattern = add_pattern(kind);
    if (!is_pattern) add_program(kind);
    if (dice_.chance(0.4)) keys_.add("priority", dice_.one_of({"0", "3", "5"}));
    if (dice_.chance(0.25)) keys_.add("qps", dice_.between(2, 4));
    if (dice_.chance(0.3)) keys_.add("iterations", dice_.between(2, 3));
    if (dice_.chance(0.3)) keys_.add("compute", dice_.spread(10_ns, 20_us));
    add_own_nic(is_pattern);
    return keys_;
  }

 private:
  int ranks() const { return static_cast<int>(hosts_.size()); }

  /// Of one of so many messages: mostly a fair part of the budget, and now and then a few bytes.
  Bytes size(int messages, Bytes least = 1_B) {
    const Bytes most = std::max(budget_ / messages, least);
    return dice_.spread(dice_.chance(0.15) ? least : std::max(most / 3, least), most);
  }

  bool add_pattern(const std::string& kind) {
    if (kind == "flows") {
      std::vector<std::string> flows(static_cast<std::size_t>(dice_.between(1, 6)));
      for (std::string& flow : flows) {
        dice_.shuffle(hosts_);
        Keys keys;
        keys.add("src", hosts_[0]).add("dst", hosts_[1]).add("size", size(3));
        flow = keys.add("start", dice_.one_of({"0", "0", "3us", "17us"})).text();
      }
      keys_.add("flows", flows);
    } else if (kind == "incast") {
      keys_.add("to", hosts_.back()).add("hosts", std::vector(hosts_.begin(), hosts_.end() - 1));
      keys_.add("size", size(ranks()));
    } else if (kind == "shift" || kind == "permutation") {
      if (kind == "shift") keys_.add("by", dice_.between(1, ranks() - 1));
      keys_.add("hosts", hosts_).add("size", size(ranks()));
    } else if (kind == "poisson") {
      const Bytes each = size(40, 200_B);
      const Rate rate = fabric_.graph.total_rate(static_cast<HostId>(hosts_[0]));
      const double load = dice_.spread(0.2, 2.0);
      keys_.add("hosts", hosts_).add("size", each).add("load", load);
      keys_.add("duration", wire_time(each * 40 / ranks(), rate).scaled(1 / load));
    } else {
      return false;
    }
    return true;
  }

  void add_program(const std::string& kind) {
    if (kind == "training") return add_training();
    if (kind == "inference") return add_inference();
    if (kind == "file") return add_file();
    keys_.add("hosts", hosts_);
    if (kind == "trace") {
      const DrawnTrace trace = draw_trace(draw_, name_, ranks(), size(4 * ranks(), 64_B));
      keys_.add("path", trace.path);
      if (trace.has_collectives) add_collective_keys(true);
      return;
    }
    keys_.add("size", size(ranks(), Bytes(ranks())));
    if (kind == "broadcast") keys_.add("root", dice_.among(hosts_));
    add_collective_keys(kind == "allreduce");
  }

  void add_collective_keys(bool reduces) {
    const bool on_servers = has_servers(fabric_.graph.servers());
    if (reduces) keys_.add("algorithm", dice_.one_of({"ring", "tree", "halving-doubling", "auto"}));
    if (dice_.chance(0.4)) keys_.add("channels", dice_.between(1, 3));
    if (!on_servers || dice_.chance(0.4)) return;
    keys_.add("nccl", Keys()
                          .add("protocol", dice_.one_of({"auto", "simple", "ll", "ll128"}))
                          .add("pxn", dice_.chance(0.5))
                          .add("split_qps", dice_.chance(0.5))
                          .add("efficiency", dice_.one_of({"0.5", "0.95", "1"})));
  }

  void add_training() {
    const int tp = dice_.between(1, std::min(ranks(), 3));
    const int pp = dice_.between(1, std::min(ranks() / tp, 3));
    const int dp = dice_.between(tp * pp == 1 ? 2 : 1, std::min(ranks() / (tp * pp), 4));
    keys_.add("hosts", hosts_).add("tp", tp).add("pp", pp).add("dp", dp);
    keys_.add("ep", dice_.among<int>({1, dp})).add("layers", dice_.between(1, 2));
    keys_.add("microbatches", dice_.between(1, 2)).add("forward", dice_.spread(10_ns, 5_us));
    keys_.add("optimizer", dice_.one_of({"0", "2us"}));
    for (const char* key : {"tp_size", "pp_size", "dp_size", "ep_size"}) {
      keys_.add(key, dice_.chance(0.1) ? 0_B : size(8 * ranks()));
    }
    keys_.add("overlap", dice_.chance(0.5)).add("sharded", dice_.chance(0.5));
    keys_.add("placement", dice_.one_of({"packed", "random"}));
    add_collective_keys(true);
  }

  void add_inference() {
    const int tp = dice_.between(1, std::min(ranks() / 2, 2));
    const int prefill = tp * dice_.between(1, ranks() / tp - 1);
    const int used = ranks() / tp * tp;
    keys_.add("tp", tp).add("prefill", std::vector(hosts_.begin(), hosts_.begin() + prefill));
    keys_.add("decode", std::vector(hosts_.begin() + prefill, hosts_.begin() + used));
    keys_.add("rate", dice_.spread(1e5, 1e7)).add("requests", dice_.between(1, 12));
    if (dice_.chance(0.7)) {
      keys_.add("size", size(6, 2_B));
      return;
    }
    save(draw_.folder / (name_ + ".cdf"), fmt::format("10 0\n{} 100\n", size(3, 20_B).count()));
    keys_.add("sizes", name_ + ".cdf");
  }

  void add_file() {
    std::string bytes(static_cast<std::size_t>(size(4).count()), 0);
    for (char& byte : bytes) byte = static_cast<char>(dice_.between(0, 255));
    save(draw_.folder / (name_ + ".bin"), bytes);
    keys_.add("src", hosts_[0]).add("dst", hosts_[1]).add("path", name_ + ".bin");
  }

  void add_own_nic(bool may_lose) {
    if (draw_.plain || dice_.chance(0.75)) return;
    const Catalog catalog = builtin_catalog();
    if (may_lose && dice_.chance(0.4)) {
      keys_.add("transport", draw_kind(draw_, catalog.transports.kinds(), {"udp"}));
      return;
    }
    if (dice_.chance(0.6)) {
      keys_.add("transport",
                draw_kind(draw_, catalog.transports.kinds(), {"go-back-n", "ddp", "mrc", "tcp"}));
    }
    if (dice_.chance(0.6)) keys_.add("cc", draw_kind(draw_, catalog.controls.kinds()));
  }

  Draw& draw_;
  Dice& dice_;
  const Scenario& fabric_;
  std::string name_;
  std::vector<int> hosts_;
  Bytes budget_;
  Keys keys_;
};

/// The sets of hosts that can reach each other.
std::vector<std::vector<int>> draw_tenants(Draw& draw, const Scenario& fabric) {
  std::vector<int> all(fabric.graph.hosts());
  std::iota(all.begin(), all.end(), 0);
  if (fabric.credits() || all.size() < 4 || draw.dice.chance(0.8)) return {all};
  draw.dice.shuffle(all);
  const auto split = all.begin() + draw.dice.between(2, static_cast<int>(all.size()) - 2);
  std::vector<std::vector<int>> pools = {{all.begin(), split}, {split, all.end()}};
  Keys tenants;
  tenants.add("red", pools[0]);
  if (draw.dice.chance(0.7)) tenants.add("blue", pools[1]);
  draw.keys.add("tenants", tenants);
  return pools;
}

}  // namespace

void draw_lone_flow(Draw& draw, const Scenario& fabric) {
  // Several round trips' worth, or no window would matter.
  Time longest;
  for (const Link& link : fabric.graph.links()) longest = std::max(longest, link.cable.delay);
  const Bytes size = std::clamp(bytes_in(longest * 24, fabric.graph.total_rate(0)), 4_MB, 160_MB);
  const Keys flow = Keys().add("src", 0).add("dst", fabric.graph.hosts() - 1).add("size", size);
  draw.keys.add(
      "jobs",
      std::vector{Keys().add("kind", "flows").add("flows", std::vector{flow.text()}).text()});
}

void draw_jobs(Draw& draw, const Scenario& fabric) {
  Dice& dice = draw.dice;
  const std::vector<std::vector<int>> pools = draw_tenants(draw, fabric);
  std::vector<std::string> jobs;
  for (int index = 0, count = dice.between(1, 3); index < count; ++index) {
    Keys job = JobDraw(draw, fabric, fmt::format("job{}", index), dice.among(pools)).keys();
    if (dice.chance(0.2)) job.add("start", dice.spread(1_ns, 30_us));
    if (index > 0 && dice.chance(0.2)) job.add("after", fmt::format("job{}", index - 1));
    if (index > 0 && dice.chance(0.2)) job.add("background", true);
    jobs.push_back("\n  " + job.text());
  }
  draw.keys.add("jobs", jobs);
}

}  // namespace weft
