"""weft tune: what it finds holds when run on its own, and it says when it finds nothing."""
import json
import re
import statistics
import subprocess
import unittest

from support import WEFT, WeftTest

INCAST = """\
topology: {kind: star, hosts: 5}
jobs: [{name: gather, kind: incast, to: 4, size: 3MB, iterations: 2}]
"""
EARLY_MARKS = "switch: {ecn: {min: 2KB, max: 8KB}}\n"


class Tune(WeftTest):
    def tune(self, text, *args, budget=60, **options):
        path = self.write("s.yaml", text)
        return json.loads(
            self.weft("tune", path, "--budget", budget, *args, "--json", **options).stdout)

    def assert_gain_repeats(self, tuned, *args, at_least=0.1):
        self.assertTrue(tuned["improved"], tuned)
        flags = [word for key, value in tuned["set"].items()
                 for word in ("--set", f"{key}={json.dumps(value)}")]
        before, after = (self.results("s.yaml", *args, *more)["jobs"][tuned["job"]]["time_us"]
                         for more in ([], flags))
        self.assertEqual((before, after), (tuned["before_us"], tuned["after_us"]))
        self.assertLess(after, before * (1 - at_least))
        return flags

    def test_bad_dcqcn(self):
        compared, tuned = self.runs()
        deployed, defaults = compared["runs"]
        self.assertGreater(deployed["cost_per_day"], 50_000)
        self.assertGreater(tuned["saving_per_day"], 50_000)
        self.assertLess(tuned["after_us"], defaults["time_us"] * 1.01)

    def test_the_gain_is_confirmed_on_fresh_seeds_and_priced_by_them(self):
        tuned = self.tune(INCAST + EARLY_MARKS + "cost: {gpus: 100, gpu_hour: 2}")
        flags = self.assert_gain_repeats(tuned)
        fresh = tuned["confirmation"]
        self.assertFalse(set(fresh["seeds"]) & set(tuned["search_seeds"]))
        again = self.results("s.yaml", *flags, "--set", f"seed={fresh['seeds'][-1]}")
        self.assertEqual(again["jobs"]["gather"]["time_us"], fresh["after_us"][-1])
        gains = [was - now for was, now in zip(fresh["before_us"], fresh["after_us"])]
        # Student's t for three seeds is 4.303.
        self.assertAlmostEqual(fresh["margin_us"] / (statistics.stdev(gains) / 3 ** 0.5), 4.303, 3)
        slowdown = sum(fresh["before_us"]) / sum(fresh["after_us"]) - 1
        self.assertAlmostEqual(tuned["saving_per_day"], 100 * 2 * 24 * slowdown)

    def test_the_device_settings_are_the_tuned_ones(self):
        tuned = self.tune(INCAST + EARLY_MARKS, "--set", "jobs.gather.priority=5")
        flags = self.assert_gain_repeats(tuned, "--set", "jobs.gather.priority=5")
        keys = json.loads(self.weft("check", "s.yaml", *flags, "--json").stdout)["scenario"]
        ecn = keys["switch"]["ecn"]
        profile = tuned["sonic"]["WRED_PROFILE"]["AZURE_LOSSLESS"]
        for end in "min", "max":
            self.assertIn(f"traffic-class 5 {end}-threshold {ecn[end]}\n", tuned["nvue"])
            self.assertEqual(profile[f"green_{end}_threshold"], str(ecn[end]))
        self.assertIn(f"probability {round(100 * ecn['probability'])}\n", tuned["nvue"])
        self.assertIn("traffic-class 5 ecn enabled\n", tuned["nvue"])
        self.assertIn("MLNX_OFED", tuned["mlx5"])
        # A bare number in a scenario has the unit that it has under sysfs.
        lines = re.findall(r"echo (\d+) > /sys/class/net/\$DEV/ecn/roce_rp/(\w+)", tuned["mlx5"])
        self.assertEqual(len(lines) + tuned["mlx5"].count("as auto"), 6)
        sysfs = [word for number, name in lines for word in ("--set", f"nic.cc.{name}={number}")]
        typed = json.loads(self.weft("check", "s.yaml", *sysfs, "--json").stdout)["scenario"]
        self.assertEqual(typed["nic"]["cc"], keys["nic"]["cc"])

    def test_it_keeps_latency_and_queues_within_limits(self):
        tuned = self.tune(INCAST + EARLY_MARKS)
        flags = self.assert_gain_repeats(tuned)
        latency, queue = tuned["limits"]
        for limit, room in (latency, 5), (queue, 250_000):
            before = limit["before"]
            self.assertAlmostEqual(limit["limit"], max(1.1 * before, before + room), delta=1e-3)
            self.assertLessEqual(limit["after"], limit["limit"])
        peaks = [self.results("s.yaml", *flags, "--set", f"seed={seed}")["counters"]
                 ["peak_queue_bytes"] for seed in tuned["confirmation"]["seeds"]]
        self.assertAlmostEqual(queue["after"], statistics.mean(peaks))

    def test_limits_that_nothing_can_keep_rule_out_every_gain(self):
        for flag, value in ("--max-latency", "1us"), ("--max-queue", "1KB"):
            tuned = self.tune(INCAST + EARLY_MARKS, flag, value, budget=20)
            self.assertEqual((tuned["verdict"], tuned["set"]), ("nothing-better", {}))
            self.assertEqual([limit["held"] for limit in tuned["limits"]].count(False), 1)
        self.assertIn("did not keep the limits",
                      self.weft("tune", "s.yaml", "--max-queue", "1KB", "--budget", 20).stdout)

    def test_it_does_not_win_at_another_jobs_expense(self):
        text = """\
topology: {kind: star, hosts: 3}
jobs:
  - {name: ours, kind: incast, hosts: 0, to: 2, size: 10MB, cc: dcqcn}
  - {name: theirs, kind: incast, hosts: 1, to: 2, size: 10MB, cc: dcqcn}
""" + EARLY_MARKS
        loose = "--max-latency", "1s", "--max-queue", "1GB"
        tuned = self.tune(text, *loose, "--max-slowdown", "2%")
        other, = (limit for limit in tuned["limits"] if limit["name"] == "slowdown")
        self.assertEqual((other["job"], other["held"]), ("theirs", True))
        self.assertAlmostEqual(other["limit"], 0.02)
        flags = self.assert_gain_repeats(tuned, at_least=0.01)
        before, after = (
            sum(self.results("s.yaml", *more, "--set", f"seed={seed}")["jobs"]["theirs"]["time_us"]
                for seed in tuned["confirmation"]["seeds"]) for more in ([], flags))
        self.assertAlmostEqual(other["after"], after / before - 1)

    def test_an_outage_does_not_dilute_the_daily_saving(self):
        text = INCAST.replace("size", "compute: 1ms, size") + EARLY_MARKS
        pause = "faults: [{kind: host-slow, host: 0, factor: 0.001, for: 900us}]"
        tuned = self.tune(text + pause)
        flags = self.assert_gain_repeats(tuned, at_least=0.01)
        self.write("s.yaml", text)
        before, after = (
            sum(self.results("s.yaml", *more, "--set", f"seed={seed}")["jobs"]["gather"]["time_us"]
                for seed in tuned["confirmation"]["seeds"]) for more in ([], flags))
        self.assertAlmostEqual(tuned["saving_per_day"], 5 * 10 * 24 * (before / after - 1))

    def test_it_keeps_to_its_budget_on_any_number_of_threads(self):
        for budget in 16, 37:
            one, three = (self.tune(INCAST + EARLY_MARKS, "--threads", threads, budget=budget)
                          for threads in (1, 3))
            self.assertEqual(one, three)
            self.assertLessEqual(one["runs"], budget)

    def test_it_mends_each_platforms_control(self):
        for platform, control in [("spectrum-x", "{target_delay: 10ns, additive_step: 0}"),
                                  ("mrc", "{max_window: 0.05}"),
                                  ("tcp", "{max_window: 64KB}"),
                                  ("infiniband", "{kind: ib-cc, ccti_min: 100}"),
                                  ("roce-ecmp", "{kind: hpcc, eta: 0.3}"),
                                  ("roce-ecmp", "{rate_to_set_on_first_cnp: 1Gbps}")]:
            with self.subTest(control):
                text = f"{INCAST}platform: {platform}\nnic: {{cc: {control}}}"
                self.assert_gain_repeats(self.tune(text, budget=30), at_least=0.02)

    def test_it_changes_the_keys_that_are_in_force(self):
        for keys, prefix in [
                ("switch: {classes: {3: {ecn: {min: 1KB, max: 1KB}}}}", "switch.classes.3.ecn."),
                ("switch: {ecn: {per_rate: [{rate: 400G, min: 1KB, max: 1KB}]}}",
                 "switch.ecn.per_rate.0.")]:
            tuned = self.tune(INCAST.replace("size", "cc: dcqcn, size") + keys)
            self.assert_gain_repeats(tuned)
            for key in tuned["set"]:
                self.assertTrue(key.startswith((prefix, "jobs.gather.cc.")), key)

    def test_the_printed_flags_survive_a_shell_whatever_the_jobs_name(self):
        for name in "it's $(exit) `x`", "tab\there":
            job = INCAST.replace("gather", json.dumps(name) + ", cc: {kind: dcqcn, "
                                 "rate_reduce_monitor_period: 1us, rpg_time_reset: 10ms}")
            text = self.weft("tune", self.write("s.yaml", job + EARLY_MARKS), "--budget", 20).stdout
            flags = text.split("# weft\n")[1].split("\n\n")[0]
            self.assertIn("jobs.", flags)
            subprocess.run(["sh", "-c", f'"$0" check s.yaml {flags}', WEFT], cwd=self.folder,
                           check=True, capture_output=True)

    def test_it_turns_on_what_is_off(self):
        tuned = self.tune(INCAST.replace("3MB", "12MB") + "nic: {cc: none}\n"
                          "switch: {flow_control: none, ecn: none, buffer: {size: 24MB}}",
                          "--seeds", 8)
        self.assert_gain_repeats(tuned)
        self.assertEqual((tuned["set"]["nic.cc"], tuned["set"]["switch.ecn"]), ("dcqcn", "red"))

    def test_it_says_when_nothing_is_better(self):
        tuned = self.tune(INCAST + "platform: infiniband", "--out", "out", budget=20)
        self.assertEqual((tuned["verdict"], tuned["set"]), ("nothing-better", {}))
        self.assertEqual((tuned["after_us"], tuned["saving_per_day"]), (tuned["before_us"], 0))
        self.assertIn("Nothing better", (self.folder / "out/report.html").read_text())
        self.assertIn("Nothing better", self.weft("tune", "s.yaml", "--budget", 20).stdout)
        datagrams = self.tune(INCAST + "nic: {transport: udp, cc: none}")
        self.assertEqual(datagrams["verdict"], "nothing-to-tune")

    def test_an_unfinished_scenario_and_bad_flags(self):
        self.assertIn("until", self.tune(INCAST + "until: 10us", exits=(3,))["reason"])
        for flag, value, message in [("--budget", 5, "it must be 16 to"),
                                     ("--seeds", 1, "one seed cannot confirm"),
                                     ("--max-latency", 2, "like 25%, or a time"),
                                     ("--max-queue", "2ms", "is not a size"),
                                     ("--max-slowdown", "1ms", "like 25%"),
                                     ("--job", "gater", 'did you mean "gather"')]:
            self.assertIn(message, self.weft("tune", "s.yaml", flag, value, exits=(2,)).stderr)


if __name__ == "__main__":
    unittest.main()
