"""nccl-tests logs, written here from known bandwidths, and the manual's walk through a twin."""
import json
import os
import re
import subprocess
import unittest

from support import ROOT, WEFT, WeftTest

MiB = 2**20
STAR = "platform: infiniband-ar\ntopology: {kind: star, hosts: 4}\n"
LINE_RATE = 50 * 4096 / 4122  # GB/s of payload at 400G on InfiniBand
FOOTER = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1\n"


def header(servers="abcd", name="all_reduce_perf", gpu="H100 80GB HBM3"):
    text = f"# Collective test starting: {name}\n" if name else ""
    text += "# nThread 1 nGpus 1 minBytes 8 maxBytes 1 step: 2(factor)\n"
    for rank, server in enumerate(servers):
        device = servers[:rank].count(server)
        text += f"#  Rank {rank} Group 0 Pid 7 on {server} device {device} [0x1b] {gpu}\n"
    return text + "#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"


def row(size, busbw, factor=1.5, columns="sum -1", checks=("0", "0")):
    half = f"{size * factor / busbw / 1e3:.2f} {busbw / factor:.2f} {busbw:.2f}"
    return f"  {size} {size // 4} float {columns} {half} {checks[0]} {half} {checks[1]}\n"


class Replay(WeftTest):
    def call(self, log, *flags, fabric=STAR, exits=(0,)):
        self.write("run.log", log)
        self.write("fabric.yaml", fabric)
        return self.weft("replay", "run.log", "--fabric", "fabric.yaml", *flags, exits=exits)

    def replay(self, log, *flags, **options):
        return json.loads(self.call(log, *flags, "--json", **options).stdout)

    def verdicts(self, log, **options):
        return [run["verdict"] for run in self.replay(log, **options)["runs"]]

    def test_verdicts(self):
        log = "".join(header() + row(1024 * MiB, busbw) + FOOTER for busbw in (47, 24, 60))
        replay = self.replay(log)
        self.assertEqual([run["verdict"] for run in replay["runs"]], ["healthy", "short", "faster"])
        self.assertEqual([row["measured_GBps"] for row in replay["rows"]], [47, 24, 60])
        simulated = replay["rows"][0]["simulated_GBps"]
        self.assert_between(simulated, 0.94 * LINE_RATE, LINE_RATE)
        self.assertAlmostEqual(replay["runs"][1]["share"], 24 / simulated)
        self.assertEqual(replay["runs"][1]["ceilings"], ["a link at half its rate"])
        self.assertEqual(self.replay(log, "--threads", 1), replay)

    def test_a_gap_counts_on_the_plateau_and_not_below_it(self):
        log = "".join(header() + row(size * MiB, 39) + FOOTER for size in (32, 1024))
        self.assertEqual(self.verdicts(log), ["healthy", "short"])

    def test_one_noisy_row_decides_nothing(self):
        rows = row(512 * MiB, 48) + row(1024 * MiB, 48) + row(2048 * MiB, 41)
        self.assertEqual(self.verdicts(header() + rows + FOOTER), ["healthy"])

    def test_the_gpu_comes_from_the_log_unless_the_fabric_names_it(self):
        log = header("aaaa", "all_gather_perf", "NVIDIA H800") + row(2**32, 160, 0.75) + FOOTER
        self.assertEqual(self.verdicts(log), ["healthy"])
        named = STAR.replace("hosts: 4", "hosts: 4, gpu: h100, gpus_per_server: 4")
        self.assertEqual(self.verdicts(log, fabric=named), ["short"])

    def test_a_gpus_pcie_is_named_as_a_ceiling_and_excuses_nothing(self):
        """An A100's carries about half of 400G."""
        log = header(gpu="NVIDIA A100-SXM4-80GB") + row(1024 * MiB, 25) + FOOTER
        run, = self.replay(log)["runs"]
        self.assertEqual(run["verdict"], "short")
        self.assertIn("the usual PCIe of the a100", run["ceilings"])

    def test_a_server_of_unknown_gpus_is_not_called_short(self):
        log = header("aaaa", gpu="NVIDIA A100-PCIE-40GB") + row(1024 * MiB, 20) + FOOTER
        self.assertEqual(self.verdicts(log), ["inconclusive"])

    def test_the_launch_and_nccls_settings_come_from_the_log(self):
        fabric = "topology: {kind: star, hosts: 8}"
        log = header("a" * 8) + row(1024, 0.1, 1.75) + row(4096 * MiB, 365, 1.75) + FOOTER
        run, = self.replay(log, fabric=fabric)["runs"]
        self.assertEqual((run["verdict"], run["ceilings"]), ("short", ["NVLS off"]))
        told = "a:7:7 [0] NCCL INFO NCCL_NVLS_ENABLE set by environment to 0.\n" + log
        replay = self.replay(told.replace("nGpus 1", "nGpus 8"), fabric=fabric)
        self.assertEqual(replay["verdict"], "healthy")
        self.assertEqual(replay["rows"][0]["simulated_us"], 35)

    def test_trays_share_nvlink_and_one_that_does_not_is_named(self):
        fabric = "platform: infiniband-ar\ntopology: {kind: star, hosts: 12}"
        log = "".join(header("aaaabbbbcccc", gpu="NVIDIA GB200") + row(4096 * MiB, busbw, 22 / 12) +
                      FOOTER for busbw in (720, 215))
        joined, apart = self.replay(log, fabric=fabric)["runs"]
        self.assertEqual((joined["verdict"], apart["verdict"]), ("healthy", "short"))
        self.assertIn("trays that fell back to their NICs", apart["reason"])

    def test_gpus_share_the_nics_that_their_server_has(self):
        fabric = ("platform: infiniband-ar\ntopology: {kind: custom, hosts: [a, b, c, d], "
                  "links: [[a, s], [b, s], [c, s], [d, s]]}")
        log = header("aaaabbbbcccc", "all_gather_perf") + row(1024 * MiB, 47, 11 / 12) + FOOTER
        self.assertEqual(self.verdicts(log, fabric=fabric), ["healthy"])

    def test_a_sendrecv_is_short_only_below_one_channel(self):
        log = "".join(header(name="sendrecv_perf") + row(16 * MiB, busbw, 1) + FOOTER
                      for busbw in (25, 5))
        self.assertEqual([run["verdict"] for run in self.replay(log)["runs"]],
                         ["inconclusive", "short"])

    def test_every_test_reaches_the_line_rate(self):
        factors = dict(all_gather=0.75, reduce_scatter=0.75, alltoall=0.75, broadcast=1, reduce=1,
                       sendrecv=1, gather=0.75, scatter=0.75)
        rows = self.replay("".join(header(name=f"{name}_perf") + row(2**30, 40, factor) + FOOTER
                                   for name, factor in factors.items()))["rows"]
        self.assertEqual([row["collective"] for row in rows],
                         [name.replace("_", "") for name in factors])
        for replayed in rows:
            self.assert_between(replayed["simulated_GBps"], 0.8 * LINE_RATE, LINE_RATE)

    def test_a_log_without_names_is_told_by_its_columns(self):
        cases = [("allreduce", 1.5, "sum", "00"), ("reducescatter", 0.75, "sum -1", "00"),
                 ("allgather", 0.75, "", ["0e+00"] * 2), ("broadcast", 1, "0", "00"),
                 ("alltoall", 0.75, "none -1", ("0", "N/A")), ("reduce", 1, "sum 0", "00"),
                 ("sendrecv", 1, "sum -1", ("0", "N/A"))]
        log = "".join(header(name="") + row(MiB, 30, *case[1:]) + FOOTER for case in cases)
        self.assertEqual([row["collective"] for row in self.replay(log)["rows"]],
                         [case[0] for case in cases])
        self.assertEqual(len(self.replay(log, "--collective", "alltoall")["rows"]), 2)

    def test_noise_changes_nothing(self):
        clean = header() + row(0, 1).replace(" 0.00 ", " 9.1 ") + row(MiB, 30) + FOOTER
        split = clean.replace("sum -1 ", "sum -1 a:7:7 [0] NCCL INFO Connected rings\n")
        for prefix in "[1,0]<stdout>:", " 0: ":
            noisy = "WARNING: launcher\r\n" + "".join(
                f"{prefix}{line}\r\n" for line in split.splitlines())
            self.assertEqual(self.replay(noisy)["rows"], self.replay(clean)["rows"])
        self.assertEqual([row["size"] for row in self.replay(clean)["rows"]], [MiB])

    def test_every_row_is_simulated_unless_a_size_is_set(self):
        log = header() + row(MiB, 30) + row(16 * MiB, 47) + row(2**36, 12) + FOOTER
        replay = self.replay(log)
        self.assertEqual([row["engine"] for row in replay["rows"]], ["packet", "packet", "flow"])
        self.assertEqual(replay["verdict"], "short")
        text = self.call(log, "--max-size", "1MiB", "--out", "out").stdout
        self.assertIn("skipped 2 rows from 16 MiB to 64 GiB", text)
        self.assertIn("inconclusive", text)
        saved = json.loads((self.folder / "out/results.json").read_text())
        self.assertEqual([row["size"] for row in saved["rows"]], [MiB])
        self.assertIn("allreduce inconclusive", (self.folder / "out/report.html").read_text())

    def test_a_bandwidth_that_still_rises_is_judged_by_its_peak(self):
        log = "".join(header() + row(16 * MiB, 12) + row(2**36, peak) + FOOTER for peak in (48, 24))
        replay = self.replay(log, "--max-size", "16MiB")
        self.assertEqual([run["verdict"] for run in replay["runs"]], ["inconclusive", "short"])
        self.assertAlmostEqual(replay["runs"][1]["share"], 24 / replay["rows"][1]["simulated_GBps"])

    def test_groups_run_at_once(self):
        log = re.sub(r"(Rank [13] Group) 0", r"\1 1", header()) + row(16 * MiB, 40, 1) + FOOTER
        fabric = ("platform: infiniband-ar\ntopology: {kind: leaf-spine, leaves: 2, spines: 1, "
                  "hosts_per_leaf: 2}")
        replayed, = self.replay(log, fabric=fabric)["rows"]
        self.assertEqual(replayed["ranks"], 2)
        self.assert_between(replayed["simulated_GBps"], 0.45 * LINE_RATE, 0.52 * LINE_RATE)

    def test_broken_runs_are_explained(self):
        failure = "a: Test NCCL failure common.cu:401 'there was a network error'\n"
        log = (header() + failure + header() + row(MiB, 30) + row(2 * MiB, 33)[:44] + "\n" +
               header() + row(MiB, 30, checks="07") + FOOTER + header())
        replay = self.replay(log)
        self.assertEqual(len(replay["rows"]), 2)
        failed, cut, wrong, empty = replay["runs"]
        self.assertIn("run.log:8 says: a: Test NCCL failure", failed["reason"])
        self.assertIn("cut short", cut["notes"][-1])
        self.assertIn("wrong values", wrong["reason"])
        self.assertIn("before its first row", empty["reason"])
        refusal = self.call(header() + failure, exits=(2,)).stderr
        self.assertIn("run.log:8: the test failed", refusal)

    def test_refusals(self):
        def refusal(log, *flags):
            return self.call(log, *flags, exits=(2,)).stderr
        self.assertIn("run.log:1: this is not an nccl-tests log", refusal("hello\n"))
        self.assertIn("5 ranks, but there are only 4", refusal(header("abcde") + row(MiB, 9, 1.6)))
        self.assertIn("--hosts 0-15", refusal(row(MiB, 30)))
        self.assertEqual(self.replay(row(MiB, 30), "--hosts", "0-3")["rows"][0]["ranks"], 4)
        self.assertIn("--max-size big", refusal(header() + row(MiB, 30), "--max-size", "big"))

    def test_an_unfinished_simulation_exits_with_3(self):
        replay = self.replay(header() + row(MiB, 30), "--set", "until=5us", exits=(3,))
        self.assertIsNone(replay["rows"][0]["simulated_GBps"])

    def test_ranks_go_to_the_servers_that_the_log_names(self):
        fabric = ("platform: infiniband-ar\ntopology: {kind: custom, hosts: [a/0, b/0, c/0], "
                  "links: [[a/0, s], [b/0, s], [c/0, s]], "
                  "overrides: [{link: [b/0, s], rate: 100Gbps}]}")
        log = "".join(header(servers) + row(32 * MiB, 40, 1) for servers in (["a.lan", "c"], "ab"))
        fast, slow = (row["simulated_GBps"] for row in self.replay(log, fabric=fabric)["rows"])
        self.assert_between(fast / slow, 3.4, 4)
        self.assertIn("but not z", self.call(header("az") + row(MiB, 9, 1), fabric=fabric,
                                             exits=(2,)).stderr)

    def test_a_servers_very_name_comes_before_one_that_it_starts_with(self):
        fabric = ("platform: infiniband-ar\ntopology: {kind: custom, hosts: [a, a.2, c], "
                  "links: [[a, s], [a.2, s], [c, s]], overrides: [{link: [a, s], rate: 100Gbps}]}")
        log = header(["a.2", "c"]) + row(32 * MiB, 40, 1)
        self.assertGreater(self.replay(log, fabric=fabric)["rows"][0]["simulated_GBps"], 35)

    def test_gpus_of_one_server_add_up_their_nics(self):
        log = header("aabb") + row(64 * MiB, 80) + FOOTER
        dual_homed = ("platform: infiniband-ar\ntopology: {kind: custom, hosts: [b, a], "
                      "links: [[a, r0], [a, r1], [b, r0], [b, r1]]}")
        rail = ("platform: infiniband-ar\ntopology: {kind: rail, servers: 2, gpus_per_server: 2, "
                "servers_per_leaf: 2, spines: 1}")
        for fabric in STAR, dual_homed, rail:
            simulated = self.replay(log, fabric=fabric)["rows"][0]["simulated_GBps"]
            self.assert_between(simulated, 1.4 * LINE_RATE, 3 * LINE_RATE)

    def test_the_job_takes_settings(self):
        log = header(gpu="Tesla K80") + row(4096, 0.3)
        ring, halving = (self.replay(log, "--set", f"jobs.replay.algorithm={name}")["rows"][0]
                         for name in ("ring", "halving-doubling"))
        self.assertLess(halving["simulated_us"], ring["simulated_us"])


class Manual(WeftTest):
    def test_twin_page(self):
        """Each command prints the lines that the page shows under it, figures aside."""
        def shape(text):
            return re.sub(r"[\d.]+", "0", " ".join(text.split()))
        (self.folder / "examples").symlink_to(ROOT / "examples")
        page = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("import", "baseline"))
        steps = re.findall(r"```sh\n(.*?)```\n\n```text\n(.*?)```", page, re.S)
        self.assertEqual(len(steps), page.count("```sh"))
        for commands, shown in steps:
            done = subprocess.run(["sh", "-ec", commands], cwd=self.folder, text=True, check=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                  env={"PATH": f"{WEFT.parent}:{os.environ['PATH']}"})
            for line in shown.splitlines():
                self.assertIn(shape(line), shape(done.stdout))


if __name__ == "__main__":
    unittest.main()
