#include "draw.hpp"

#include <fstream>

#include "scenario/presets.hpp"
#include "scenario/scenario_file.hpp"

namespace weft {
namespace {

void draw_observation(Draw& draw, const Graph& graph) {
  Dice& dice = draw.dice;
  if (dice.chance(0.5)) {
    draw.keys.add(
        "telemetry",
        Keys().add("interval", dice.spread(100_ns, 100_us)).add("samples", dice.between(4, 40)));
  }
  if (dice.chance(0.8)) return;
  std::vector<std::string> probes;
  const std::vector<std::string> ends = draw_link(dice, graph);
  if (!graph.is_host(*graph.find(ends[0]))) probes.push_back(Keys().add("queue", ends).text());
  std::vector<std::vector<HostId>> pairs;
  const Scenario whole = draw.load();
  whole.jobs[0].workload->for_each_pair([&](HostId from, HostId to) {
    pairs.push_back({from, to});
  });
  if (!pairs.empty()) probes.push_back(Keys().add("flow", dice.among(pairs)).text());
  draw.keys.add("probes", probes);
}

}  // namespace

Draw::Draw(std::uint64_t seed, std::filesystem::path into)
    : dice(seed),
      harsh(dice.chance(0.2)),
      plain(!harsh && dice.chance(0.3)),
      lone(plain && dice.chance(0.4)),
      folder(std::move(into)) {
  keys.add("seed", dice.between(0, 999)).add("verify", !lone && dice.chance(0.5));
  keys.add("platform", dice.among(platforms()).name);
  if (dice.chance(0.4)) keys.add("barrier", dice.spread(100_ns, 20_us));
  if (harsh && dice.chance(0.3)) keys.add("until", dice.spread(1_us, 2_ms));
  draw_topology(*this);
  if (!plain) draw_devices(*this, load());
  const Scenario fabric = load();
  (lone ? draw_lone_flow : draw_jobs)(*this, fabric);
  if (!plain) draw_faults(*this, fabric);
  draw_observation(*this, fabric.graph);
}

Scenario Draw::load() const {
  save(folder / kScenarioFile, keys.lines());
  return ScenarioSource(folder / kScenarioFile).load();
}

void save(const std::filesystem::path& path, const std::string& contents) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << contents;
}

std::vector<std::string> draw_link(Dice& dice, const Graph& graph) {
  const Link link = dice.among(graph.links());
  std::vector<std::string> ends = {graph.name(link.a), graph.name(link.b)};
  dice.shuffle(ends);
  return ends;
}

}  // namespace weft
