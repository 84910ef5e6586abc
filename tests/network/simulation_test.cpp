// A run that is stepped, and the audit at its end.
#include "report/json.hpp"
#include "scenario/schema.hpp"
#include "support.hpp"
#include "wire/plugin.hpp"

namespace weft {
namespace {

TEST(Stepping, PausesChangeNoResult) {
  for (const char* platform : {"spectrum-x", "mrc", "infiniband-sm"}) {
    const Scenario scenario =
        load(bare(leaf_spine(2, 2, 2), "{kind: alltoall, size: 4MB, iterations: 5}", platform),
             {"faults=[{kind: link-down, link: [leaf0, spine0], at: 100us, for: 50us}]"});
    for (const unsigned threads : {1U, 2U}) {
      Simulation simulation(scenario, {.threads = threads});
      for (const Time time : {1_ps, 100_us, 100_us, 123'456_ns}) {
        ASSERT_TRUE(simulation.run_until(time));
        EXPECT_EQ(simulation.now(), time);
      }
      const std::vector<Time>& ends = simulation.progress(0).iteration_ends;
      ASSERT_TRUE(simulation.run_until([&ends] { return ends.size() >= 3; }));
      EXPECT_EQ(ends.size(), 3U);
      EXPECT_EQ(results_json(scenario, simulation.finish()),
                results_json(scenario, simulate(scenario)));
    }
  }
}

TEST(Stepping, SaysWhenTheRunIsOver) {
  const Scenario scenario = load(bare(star(2), flow(0, 1, "1GB")), {"until=10us"});
  Simulation simulation(scenario);
  EXPECT_FALSE(simulation.run_until(1_s));
  EXPECT_EQ(simulation.now(), 10_us);
  EXPECT_EQ(simulation.finish().jobs[0].stop.cause, Stop::Cause::until);
}

/// Runs a flow through a switch that does this to each of its packets.
std::string audit_after(const std::string& platform, void (*damage)(Packet&)) {
  struct Hooking final : CongestionControl {
    using CongestionControl::CongestionControl;
    void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
      packet.set(Packet::kHooked);
    }
  };
  struct Damaging final : SwitchHook {
    explicit Damaging(void (*how)(Packet&)) : action(how) {}
    void on_depart(Packet& packet, PortId /*port*/, SwitchView& /*view*/) override {
      action(packet);
    }
    void (*action)(Packet&);
  };
  Catalog catalog = builtin_catalog();
  catalog.controls.add({"broken", "", {}}, [damage](const Value&) {
    return CongestionScheme{
        .make = [](const PathFacts& path) { return std::make_unique<Hooking>(path); },
        .make_switch_hook =
            [damage](const FabricFacts&) { return std::make_unique<Damaging>(damage); }};
  });
  try {
    simulate(load(bare(star(2), flow(0, 1, "40KB"), platform), {"nic.cc=broken", "until=100us"},
                  catalog));
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "(passed)";
}

TEST(Audit, PassesASoundRun) {
  EXPECT_EQ(audit_after("infiniband", [](Packet&) {}), "(passed)");
}

TEST(Audit, FindsAPacketThatVanishes) {
  EXPECT_THAT(audit_after("roce-ecmp", [](Packet& packet) { packet.kind = PacketKind::note; }),
              HasSubstr("10 packets were sent, but 0 delivered"));
}

TEST(Audit, FindsCreditsThatLeak) {
  EXPECT_THAT(
      audit_after("infiniband", [](Packet& packet) { packet.resize(packet.size() - 64_B); }),
      HasSubstr("10 blocks of credit are out, but 0 on links"));
}

}  // namespace
}  // namespace weft
