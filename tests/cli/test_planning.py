"""Parts and prices, weft design, weft availability and compare --neighbours."""
import json
import math
import unittest

from support import WeftTest

SUPERPOD = {"platform": "infiniband-ar", "switch": {"model": "quantum-2"},
            "topology": {"kind": "rail", "servers": 128, "gpus_per_server": 8,
                         "servers_per_leaf": 32, "spines": 16, "parallel": 2}}
SMALL = {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hosts_per_leaf": 4}
RING = {"name": "train", "kind": "allreduce", "hosts": [0, 4, 1, 5, 2, 6, 3, 7], "size": "1MiB",
        "compute": "1ms"}


class Planning(WeftTest):
    def ask(self, command, scenario, *flags, **options):
        path = self.write("s.json", json.dumps(scenario))
        return json.loads(self.weft(command, path, *flags, "--json", **options).stdout)

    def refusal(self, command, scenario, *flags):
        path = self.write("s.json", json.dumps(scenario))
        return self.weft(command, path, *flags, exits=(2,)).stderr


class Parts(Planning):
    def test_a_superpod_of_1024_gpus(self):
        parts = self.ask("check", SUPERPOD)["parts"]
        self.assertEqual([parts[key] for key in ("switches", "nics", "cables", "optics")],
                         [48, 1024, 2048, 4096])
        self.assertEqual(parts["dollars"], 48 * 64 * 1090 + 1024 * 1499 + 4096 * 659 + 2048 * 50)
        self.assertAlmostEqual(parts["watts"], 48 * 747 + 1024 * 24.9 + 4096 * 8.5)
        self.assertIn("at list prices", self.weft("check", "s.json").stdout)

    def test_short_cables_are_copper_and_prices_are_inputs(self):
        prices = {"switch": 1000, "nic": 100, "optic": 10, "fibre": 1, "copper": 2,
                  "switch_watts": 500, "nic_watts": 0, "optic_watts": 0, "years": 1, "kwh": 1}
        topology = {**SMALL, "link": {"length": "2m"}, "uplink": {"length": "30m"}}
        parts = self.ask("check", {"topology": topology, "cost": {"parts": prices}})["parts"]
        self.assertEqual((parts["copper_cables"], parts["optics"]), (8, 8))
        self.assertEqual(parts["dollars"], 4 * 1000 + 8 * 100 + 8 * 10 + 4 * 1 + 8 * 2)
        self.assertAlmostEqual(parts["dollars_per_day"], parts["dollars"] / 365 + 2 * 24)
        self.assertNotIn("list prices", self.weft("check", "s.json").stdout)

    def test_planes_at_one_nic_rate_split_the_same_ports(self):
        shape = {**SMALL, "leaves": 8, "spines": 4}
        split = {**shape, "planes": 4, "link": {"rate": "100Gbps"}}
        one, four = (self.ask("check", {"topology": topology}) for topology in (shape, split))
        for key in "nics", "optics":
            self.assertEqual(one["parts"][key], four["parts"][key])
        self.assertEqual(4 * one["parts"]["cables"], four["parts"]["cables"])

    def test_compare_sets_the_fabric_beside_the_slowdown(self):
        scenario = {"platform": "spectrum-x", "topology": SMALL, "jobs": [RING]}
        runs = self.ask("compare", scenario, "--vary", "topology.spines=2,4")["runs"]
        for run, spines in zip(runs, (2, 4)):
            parts = self.ask("check", scenario, "--set", f"topology.spines={spines}")["parts"]
            self.assertEqual(run["fabric_per_day"], parts["dollars_per_day"])
        for vary, shown in ("topology.spines=2,4", True), ("seed=1,2", False):
            text = self.weft("compare", "s.json", "--vary", vary).stdout
            self.assertEqual("fabric a day" in text, shown)


class Design(Planning):
    def test_non_blocking_rails_have_the_counts_of_a_superpod(self):
        scenario = {**SUPERPOD, "jobs": [{"kind": "flows",
                                          "flows": [{"src": 0, "dst": 8, "size": "1KB"}]}]}
        for gpus, switches, tiers in (512, 24, 2), (2048, 96, 2), (4096, 320, 3):
            designs = self.ask("design", scenario, "--gpus", gpus)["designs"]
            parts, = (design["parts"] for design in designs
                      if design["name"] == f"rails, {tiers} tiers, 1:1")
            self.assertEqual((parts["switches"], parts["cables"]), (switches, tiers * gpus))

    def test_the_choice_follows_the_job_and_runs_again(self):
        uplinks = []
        for compute in "0s", "1s":
            scenario = {"platform": "spectrum-x", "engine": "flow",
                        "topology": {**SMALL, "leaves": 4, "spines": 32, "hosts_per_leaf": 32},
                        "jobs": [{"name": "a", "kind": "shift", "by": 64, "size": "10MB",
                                  "compute": compute}]}
            found = self.ask("design", scenario, "--planes", 1, "--out", "out")
            designs, best = found["designs"], found["designs"][found["best"]]
            fastest = min(design["time_us"] for design in designs)
            self.assertEqual(best["parts"]["dollars"],
                             min(design["parts"]["dollars"] for design in designs
                                 if design["time_us"] <= 1.03 * fastest))
            flags = [f"--set={key}={json.dumps(value)}" for key, value in best["set"].items()]
            again = self.results("s.json", *flags)["jobs"]["a"]
            self.assertEqual(again["time_us"], best["time_us"])
            self.assertEqual(self.ask("check", scenario, *flags)["parts"], best["parts"])
            self.assertEqual(len(self.rows("out/designs.csv")), len(designs))
            uplinks.append(best["parts"]["cables"] - 128)
        self.assertGreaterEqual(uplinks[0], 128)
        self.assertLess(uplinks[1], 128 / 4)

    def test_planes_keep_the_nics_bandwidth_on_each_platform(self):
        scenario = {"topology": SMALL, "jobs": [RING]}
        designs = self.ask("design", scenario, "--vary", "platform=spectrum-x,mrc")["designs"]
        self.assertEqual({(design["set"]["platform"], design["planes"]) for design in designs},
                         {(name, planes) for name in ("spectrum-x", "mrc") for planes in (1, 2, 4)})
        for design in designs:
            self.assertIn("400G NIC", [line["part"] for line in design["parts"]["lines"]])

    def test_bad_input_is_named(self):
        scenario = {**SUPERPOD, "jobs": [RING]}
        self.assertIn("write 3%", self.refusal("design", scenario, "--within", 3))
        self.assertIn("give 104", self.refusal("design", scenario, "--gpus", 100))
        self.assertIn("no jobs", self.refusal("design", SUPERPOD))


class Availability(Planning):
    def month(self, *failures, flags=(), platform="roce-ecmp", topology=SMALL, **keys):
        reliability = {"checkpoint": {"every": "1h", "takes": "60s"}, "restart": "10min",
                       "failures": failures, **keys}
        month = self.ask("availability", {"platform": platform, "topology": topology,
                                          "jobs": [RING], "reliability": reliability}, *flags)
        self.assertAlmostEqual(month["goodput"] + sum(c["lost_share"] for c in month["causes"]), 1)
        return month

    def test_without_failures_only_checkpoints_cost(self):
        month = self.month(flags=("--days", 10))
        self.assertAlmostEqual(month["goodput"], 60 / 61)
        self.assertAlmostEqual(month["lost_gpu_hours"], 8 * 240 / 61)
        self.assertAlmostEqual(month["dollars"], 10 * month["lost_gpu_hours"])

    def test_daily_deaths_follow_young_and_daly(self):
        failure = {"kind": "link-down", "tier": "host", "per_year": 365 / 8, "for": "4h"}
        month = self.month(failure)
        self.assertAlmostEqual(month["restarts"], 30)
        self.assertAlmostEqual(month["goodput"], 1 - 1 / 61 - (30 + 10) / 1440, delta=0.002)
        self.assertAlmostEqual(month["best_checkpoint_every_us"] / 1e6, math.sqrt(2 * 60 * 86400))
        self.assertAlmostEqual(month["goodput"] - self.month(failure, spares=False)["goodput"],
                               4 / 24, delta=0.03)

    def test_a_flap_stalls_a_job_unless_the_watchdog_is_quicker(self):
        flap = {"kind": "link-down", "tier": "host", "per_year": 365 / 8, "for": "5s"}
        cause, = (cause for cause in self.month(flap)["causes"] if "kind" in cause)
        self.assertEqual((cause["effect"], cause["restarts"]), ("stalls", 0))
        self.assert_between(cause["stall_us"], 5e6, 10e6)
        self.assertAlmostEqual(self.month(flap, watchdog="1s")["restarts"], 30)

    def test_planes_outlive_a_link_but_not_a_nic(self):
        planes = {**SMALL, "planes": 4, "link": {"rate": "100Gbps"}}
        month = self.month({"kind": "link-down", "tier": "host", "per_year": 1, "for": "4h"},
                           {"kind": "nic-down", "per_year": 1, "for": "4h"},
                           platform="mrc", topology=planes,
                           flags=("--set", "jobs.train.size=16MiB", "--set", "engine=flow"))
        effects = {cause["kind"]: (cause["effect"], cause["places"])
                   for cause in month["causes"] if "kind" in cause}
        self.assertEqual(effects, {"link-down": ("slows", 32), "nic-down": ("dies", 8)})

    def test_a_slow_gpu_costs_its_share_until_the_repair(self):
        month = self.month({"kind": "host-slow", "factor": 0.5, "per_year": 1, "for": "1d"})
        slowed = 1 - math.exp(-8 / 365)
        self.assertAlmostEqual((1 - month["goodput"] * 61 / 60) / slowed, 0.5, delta=0.06)

    def test_the_published_rates_name_their_guesses(self):
        month = self.ask("availability", {"topology": SMALL, "jobs": [RING]}, "--samples", 1,
                         "--vary", "platform=roce-ecmp,mrc", "--out", "out")
        self.assertEqual([run["name"] for run in month["runs"]], ["roce-ecmp", "mrc"])
        self.assertIn("the rate of host link down for 5 s", month["guesses"])
        for cause in month["causes"]:
            if "kind" in cause:
                self.assertNotEqual(cause["guess"], bool(cause["source"]))
        self.assertEqual(len(self.rows("out/causes.csv")), 2 * len(month["causes"]))


class Neighbours(Planning):
    def test_a_checkpoint_to_two_receivers_hurts_the_job_that_shares_its_links(self):
        jobs = [{"name": "train", "kind": "flows", "flows": [{"src": 0, "dst": 4, "size": "4MB"}]},
                {"name": "save", "kind": "incast", "hosts": "1-3", "to": "5-6", "size": "8MB"},
                {"name": "local", "kind": "flows", "flows": [{"src": 7, "dst": 8, "size": "1KB"}],
                 "start": "5ms"}]
        scenario = {"platform": "spectrum-x", "topology": {**SMALL, "leaves": 3, "spines": 1},
                    "jobs": jobs}
        train, _, local = self.ask("compare", scenario, "--neighbours")["neighbours"]
        alone = self.ask("run", {**scenario, "jobs": jobs[:1]})["jobs"]["train"]["time_us"]
        together = self.ask("run", scenario, "--out", "out")["jobs"]["train"]["time_us"]
        self.assertAlmostEqual(train["slowdown"], together / alone - 1)
        self.assertGreater(train["slowdown"], 2)
        self.assertEqual((train["worst"], local["worst"]), ("save", None))
        self.assertCountEqual(train["links"], [["leaf0", "spine0"], ["spine0", "leaf1"]])
        self.assertEqual([(row["src"], row["dst"]) for row in self.rows("out/flows.csv")
                          if row["job"] == "save"], [("1", "5"), ("2", "6"), ("3", "5")])

    def test_one_job_has_no_neighbour(self):
        self.assertIn("two or more jobs",
                      self.refusal("compare", {"topology": SMALL, "jobs": [RING]}, "--neighbours"))


if __name__ == "__main__":
    unittest.main()
