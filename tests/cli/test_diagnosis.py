"""Injects a fault, and checks what `weft diagnose` makes of the telemetry alone."""
import csv
import json
import shutil
import subprocess
import sys
import unittest

from support import ROOT, WEFT, WeftTest

LINK = ["leaf1", "spine2"]
FABRIC = {"kind": "leaf-spine", "leaves": 4, "spines": 4, "hosts_per_leaf": 4}
TRAIN = {"name": "train", "kind": "allreduce", "hosts": ["0-15/4", "1-15/4", "2-15/4", "3-15/4"],
         "size": "1MiB", "iterations": 5, "compute": "50us"}
INCAST = {"name": "gather", "kind": "incast", "hosts": "0-11", "to": 15, "size": "3MB"}


class DiagnosisTest(WeftTest):
    def record(self, *faults, **keys):
        scenario = {"platform": "spectrum-x", "topology": FABRIC, "jobs": [TRAIN], "until": "10ms",
                    "nic": {"timeout": "200us", "retries": 100},
                    "faults": [{"name": f"secret{i}", "at": "400us"} | fault
                               for i, fault in enumerate(faults)]} | keys
        self.weft("run", self.write("in.yaml", json.dumps(scenario)), "--out", "run", exits=(0, 3))

    def diagnosis(self, path="run/telemetry"):
        return json.loads(self.weft("diagnose", path, "--json").stdout)

    def findings(self, *faults, **keys):
        self.record(*faults, **keys)
        return self.diagnosis()["findings"]

    def assert_first(self, findings, cause, where=None):
        self.assertTrue(findings, f"{cause} was not found")
        self.assertEqual(findings[0]["cause"], cause)
        self.assertTrue(findings[0]["evidence"] and findings[0]["advice"])
        if where:
            self.assertEqual(findings[0]["where"], where)


class Causes(DiagnosisTest):
    def test_a_healthy_fabric_has_no_findings_on_any_platform(self):
        ring = TRAIN | {"hosts": "0-15"}
        for platform in ("roce-ecmp", "spectrum-x", "spectrum-x-flowlet", "mrc", "uet",
                         "infiniband", "infiniband-sm", "infiniband-ar", "tcp"):
            with self.subTest(platform):
                self.assertEqual(self.findings(platform=platform, jobs=[ring]), [])

    def test_packets_in_flight_at_the_end_are_not_lost(self):
        flow = {"kind": "flows", "flows": [{"src": 0, "dst": 15, "size": "100MB"}]}
        long = FABRIC | {"uplink": {"delay": "100us"}}
        for until in "60us", "500us":
            self.assertEqual(self.findings(jobs=[flow], topology=long, until=until, nic={}), [])

    def test_a_faulty_link_is_named_with_its_onset(self):
        for fault, cause in (({"kind": "ber", "ber": 1e-4}, "degrading-link"),
                             ({"kind": "ber", "ber": 1.5e-3}, "lossy-link"),
                             ({"kind": "loss", "probability": 0.005, "one_way": True},
                              "lossy-link"),
                             ({"kind": "link-slow", "factor": 0.5}, "slow-link"),
                             ({"kind": "link-down", "for": "3us"}, "down-link")):
            with self.subTest(fault):
                findings = self.findings(fault | {"link": LINK})
                self.assert_first(findings, cause, LINK)
                self.assert_between(findings[0]["since_us"], 300, 620)

    def test_an_optic_is_seen_before_the_job_suffers(self):
        self.record()
        before = (self.folder / "run/flows.csv").read_text()
        findings = self.findings({"kind": "ber", "link": LINK, "ber": 1e-5, "ramp": "300us"})
        self.assert_first(findings, "degrading-link", LINK)
        self.assertEqual((self.folder / "run/flows.csv").read_text(), before)

    def test_a_steady_low_ber_is_no_finding(self):
        self.assertEqual(self.findings({"kind": "ber", "link": LINK, "ber": 1e-6, "at": 0}), [])

    def test_a_slow_link_is_found_without_its_speed(self):
        self.record({"kind": "link-slow", "link": ["host15", "leaf3"], "factor": 0.4, "at": "50us"},
                    platform="roce-ecmp", nic={"cc": "none"},
                    jobs=[{"kind": "flows", "flows": [{"src": 0, "dst": 15, "size": "10MB"}]}])
        path = self.folder / "run/telemetry/manifest.json"
        manifest = json.loads(path.read_text())
        del manifest["metrics"]["speed_mbps"]
        path.write_text(json.dumps(manifest))
        rows = self.rows("run/telemetry/ports.csv")
        with open(self.folder / "run/telemetry/ports.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, [key for key in rows[0] if key != "speed_mbps"],
                                    extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        findings = self.diagnosis()["findings"]
        self.assert_first(findings, "slow-link", ["host15", "leaf3"])
        self.assertIn("40% of its rate", findings[0]["evidence"][0])

    def test_one_flapping_link_blames_the_link_and_all_blame_the_switch(self):
        flaps = [{"kind": "link-flap", "link": [peer, "leaf0"], "period": "200us", "down": "5us"}
                 for peer in ("host0", "host1", "host2", "host3")]
        self.assert_first(self.findings(flaps[0]), "down-link", ["host0", "leaf0"])
        for faults in flaps, [{"kind": "switch-down", "switch": "leaf0"}]:
            findings = self.findings(*faults)
            self.assert_first(findings, "down-switch", ["leaf0"])
            self.assertEqual(len(findings), 1)

    def test_a_slow_host_is_named_with_and_without_compute(self):
        slow = {"kind": "host-slow", "host": 6, "factor": 0.5, "at": "100us"}
        for job in TRAIN, {"kind": "permutation", "size": "12MB"}:
            self.assert_first(self.findings(slow, jobs=[job]), "slow-host", ["host6"])

    def test_a_slow_all_to_all_is_put_down_to_its_hash_or_its_host(self):
        exchange = {"kind": "alltoall", "size": "16MiB"}
        self.assert_first(self.findings(platform="roce-ecmp", jobs=[exchange]), "hash-collision")
        slow = {"kind": "host-slow", "host": 5, "factor": 0.25, "at": 0}
        self.assert_first(self.findings(slow, platform="roce-ecmp", nic={},
                                        jobs=[exchange | {"size": "32MiB", "iterations": 3}]),
                          "slow-host", ["host5"])
        # Too few uplinks stretch it as much, and are no finding.
        for platform in "spectrum-x", "infiniband":
            self.assertEqual(self.findings(platform=platform, jobs=[exchange],
                                           topology=FABRIC | {"spines": 2}), [])

    def test_a_flow_that_dcqcn_holds_steady_is_no_slow_host(self):
        findings = self.findings(seed=359950, platform="roce-ecmp", until="6208us",
                                 topology=FABRIC | {"spines": 2, "link": {"delay": "500ns"}},
                                 jobs=[{"name": "job", "kind": "permutation", "size": "16MB"}])
        self.assert_first(findings, "hash-collision")

    def test_tcps_rate_for_a_connection_is_no_slow_host(self):
        planes = {"leaves": 2, "spines": 8, "hosts_per_leaf": 8, "planes": 4,
                  "link": {"rate": "400Gbps", "delay": "1us"}}
        job = {"name": "job", "kind": "poisson", "load": 0.229, "duration": "600us", "size": "20KB"}
        self.assertEqual(self.findings(seed=149953, platform="tcp", topology=FABRIC | planes,
                                       jobs=[job]), [])

    def test_a_pause_storm_is_traced_to_its_nic(self):
        storm = {"kind": "receiver-slow", "host": 6, "factor": 0, "at": "20us"}
        for platform in "roce-ecmp", "infiniband":
            findings = self.findings(storm, platform=platform, until="1ms",
                                     switch={"buffer": {"size": "2MB"}},
                                     jobs=[{"kind": "shift", "by": 4, "size": "8MB"}])
            self.assert_first(findings, "pause-spreading", ["host6"])

    def test_maintenance_lines_up_with_the_slowdown(self):
        self.record({"kind": "maintenance", "switch": "spine2", "at": "900us"},
                    jobs=[TRAIN | {"size": "4MiB"}])
        diagnosis = self.diagnosis()
        self.assert_first(diagnosis["findings"], "maintenance", ["spine2"])
        self.assertTrue(diagnosis["answers"][0]["answer"].startswith("Every rank"))
        self.assertEqual(diagnosis["answers"][5]["answer"], "Yes: spine2 was drained at 900 us.")

    def test_planes(self):
        planes = FABRIC | {"planes": 2}
        self.assertEqual(self.findings(topology=planes), [])
        self.assert_first(self.findings({"kind": "plane-down", "plane": 1}, topology=planes),
                          "plane-imbalance", ["plane1"])

    def test_congestion_and_settings(self):
        shuffle = [{"kind": "permutation", "size": "8MB"}]
        self.assert_first(self.findings(platform="roce-ecmp", jobs=shuffle), "hash-collision")
        self.assert_first(self.findings(platform="roce-ecmp", jobs=shuffle,
                                        switch={"routing": "random"}), "reordering")
        for platform in "spectrum-x", "mrc", "infiniband", "tcp":
            self.assert_first(self.findings(platform=platform, jobs=[INCAST]), "incast", ["host15"])
        self.assert_first(self.findings(platform="roce-ecmp", jobs=[INCAST],
                                        switch={"ecn": "none", "buffer": {"size": "4MB"}}),
                          "cc-misconfigured")

    def test_the_cause_precedes_the_pauses_that_it_spreads(self):
        self.weft("run", ROOT / "examples/victim-pause.yaml", "--out", "run")
        findings = self.diagnosis("run")["findings"]
        self.assert_first(findings, "incast", ["host8"])
        self.assertIn("pause-spreading", [finding["cause"] for finding in findings[1:]])

    def test_a_collision_with_endless_flows_is_named(self):
        self.weft("run", ROOT / "examples/victim-collision.yaml", "--out", "run")
        self.assert_first(self.diagnosis()["findings"], "hash-collision", ["leaf0", "spine1"])

    def test_a_long_link_that_is_short_of_credits_is_no_collision(self):
        far = FABRIC | {"link": {"rate": "10G"}, "uplink": {"length": "20000m"}}
        self.assertEqual(self.findings(platform="infiniband", topology=far, until="1s", nic={},
                                       switch={"flow_control": {"buffer": "128KB"}},
                                       jobs=[{"kind": "allreduce", "size": "8MiB"}]), [])

    def test_a_deadlock_names_its_cycle(self):
        for platform in "infiniband", "roce-ecmp":
            self.weft("run", ROOT / "examples/deadlock.yaml", "--set", f"platform={platform}",
                      "--out", "run", exits=(3,))
            findings = self.diagnosis()["findings"]
            self.assert_first(findings, "deadlock")
            self.assertCountEqual(findings[0]["where"], ["s0", "s1", "s2", "s3", "s4"])

    def test_israel_1(self):
        shut, left = (run["jobs"]["train"] for run in self.runs())
        first = shut["iterations_us"][0]
        self.assertGreater(max(shut["iterations_us"]), 2 * first)
        self.assertLess(max(shut["iterations_us"][-5:]), 1.02 * first)
        self.assertLess(shut["time_us"], 0.8 * left["time_us"])
        self.weft("run", ROOT / "examples/israel-1.yaml", "--out", "run")
        diagnosis = self.diagnosis()
        self.assert_first(diagnosis["findings"], "lossy-link", ["leaf1", "spine3"])
        ports = diagnosis["ports"]
        self.assertEqual([port["node"] for port in ports if port["fec_uncorrectable_codewords"]],
                         ["spine3"])
        self.assertGreater(sum(port["roce_adp_retrans"] > 0 for port in ports), 4)

    def test_the_benchmark_runs(self):
        done = subprocess.run([sys.executable, "-B", ROOT / "bench/diagnosis.py", WEFT,
                               "--seed", "1", "--faulty", "2", "--healthy", "1",
                               "--training", "1"],
                              capture_output=True, text=True)
        self.assertIn("right in 2 of 2", done.stdout, done.stderr)
        self.assertIn("named in 1 of 1 runs, and 0 of 1 healthy", done.stdout)


class Training(DiagnosisTest):
    RAIL = {"kind": "rail", "servers": 4, "gpus_per_server": 4, "spines": 4}
    SLOW = {"kind": "host-slow", "host": 6, "factor": 0.8, "at": 0}

    def train(self, layout, *faults, **keys):
        job = {"kind": "training", "iterations": 4, "microbatches": 2, "tp_size": "128KiB",
               "ep_size": "128KiB", "pp_size": "256KiB", "dp_size": "1MiB"} | layout
        return self.findings(*faults, jobs=[job], until="1s", nic={}, **keys)

    def test_only_the_slow_host_is_named_in_any_layout(self):
        for topology in FABRIC, self.RAIL:
            for layout in ({"pp": 2}, {"pp": 4, "overlap": False}, {"pp": 16}, {"tp": 4, "ep": 4},
                           {"tp": 2, "pp": 2, "ep": 4, "sharded": True}):
                with self.subTest(topology=topology["kind"], **layout):
                    self.assertEqual(self.train(layout, topology=topology), [])
                    found, = self.train(layout, self.SLOW, topology=topology)
                    self.assert_first([found], "slow-host", ["host6"])
                    # Two microbatches pass two layers in 200 us, and back in 400 us.
                    self.assertIn("3 ms in a step, and the job's other ranks for 2.4 ms",
                                  found["evidence"][0])

    def test_jobs_are_not_compared_with_each_other(self):
        jobs = [TRAIN | {"hosts": "0-11"},
                TRAIN | {"name": "heavy", "hosts": "12-15", "compute": "500us"}]
        self.assertEqual(self.findings(jobs=jobs), [])

    def test_without_step_counters_a_pipeline_is_one_finding(self):
        def without_steps(layout):
            self.train(layout, self.SLOW | {"host": 14})
            path = self.folder / "run/telemetry/devices.csv"
            path.write_text(path.read_text().replace("plane,job", "plane,other"))
            return self.diagnosis()["findings"]

        found, = without_steps({"pp": 2, "overlap": False})
        self.assertEqual(found["where"], ["host6", "host14"])
        self.assertIn("before you swap", found["advice"])
        found, = without_steps({"tp": 4, "ep": 4})
        self.assertEqual(found["where"], ["host14"])

    def test_nics_that_nccl_loads_unevenly_are_no_incast(self):
        layout = {"tp": 3, "pp": 2, "iterations": 1, "layers": 1, "placement": "random",
                  "tp_size": "2MiB", "pp_size": "4MiB", "dp_size": "16MiB"}
        findings = self.train(layout, platform="infiniband-sm",
                              topology=self.RAIL | {"servers": 6, "gpus_per_server": 8})
        self.assertNotIn("incast", [finding["cause"] for finding in findings])

    def test_a_collision_that_computing_dwarfs_is_no_finding(self):
        def findings(compute):
            return self.findings(platform="roce-ecmp", until="1s",
                                 jobs=[{"kind": "permutation", "size": "8MB", "compute": compute}])

        self.assert_first(findings("100us"), "hash-collision")
        self.assertEqual(findings("100ms"), [])


class Straggler(DiagnosisTest):
    def job(self, *faults, flags=(), **keys):
        scenario = {"platform": "spectrum-x", "topology": FABRIC, "jobs": [TRAIN],
                    "faults": list(faults)} | keys
        return self.results(self.write("in.yaml", json.dumps(scenario)), *flags)["jobs"]["train"]

    def test_its_delay_is_what_the_job_lost(self):
        link = ["host6", "leaf1"]
        for fault in ({"kind": "host-slow", "host": 6, "factor": 0.3},
                      {"kind": "host-slow", "host": 6, "factor": 0.01, "for": "300us"},
                      {"kind": "link-slow", "link": link, "factor": 0.1, "at": "200us"},
                      {"kind": "link-flap", "link": link, "period": "200us", "for": "1ms"}):
            with self.subTest(fault):
                job = self.job(fault)
                self.assertEqual(job["straggler"]["host"], "host6")
                self.assertAlmostEqual(job["straggler"]["delay_us"],
                                       job["time_us"] - self.job()["time_us"], places=3)

    def test_it_counts_the_iterations_that_are_extrapolated(self):
        slow = {"kind": "host-slow", "host": 6, "factor": 0.5}
        jobs = [TRAIN | {"iterations": 100, "compute": "1ms"}]
        lost = self.job(slow, jobs=jobs)["time_us"] - self.job(jobs=jobs)["time_us"]
        straggler = self.job(slow, flags=["--extrapolate"], jobs=jobs)["straggler"]
        self.assertAlmostEqual(straggler["delay_us"] / lost, 1, delta=0.02)


class Folder(DiagnosisTest):
    def test_it_agrees_with_the_results_and_never_names_a_fault(self):
        self.record({"kind": "loss", "link": LINK, "probability": 0.01})
        totals = {(row["node"], row["port"]): int(row["tx_bytes"])
                  for row in self.rows("run/ports.csv")}
        ports = self.diagnosis()["ports"]
        self.assertEqual({(port["node"], port["port"]): port["tx_bytes"] for port in ports}, totals)
        results = json.loads((self.folder / "run/results.json").read_text())
        self.assertEqual(sum(port["roce_adp_retrans"] for port in ports),
                         results["counters"]["retransmits"])
        for path in (self.folder / "run/telemetry").iterdir():
            self.assertNotRegex(path.read_text(), "secret|probability\": \"0.01")

    def test_inspector_records_follow_nccls_arithmetic(self):
        self.record(jobs=[TRAIN | {"kind": "allgather", "iterations": 2}])
        lines = (self.folder / "run/telemetry/nccl-inspector.log").read_text().splitlines()
        self.assertEqual(len(lines), 2 * 16)
        perf = json.loads(lines[0])["coll_perf"]
        self.assertEqual((perf["coll"], perf["coll_msg_size_bytes"]), ("AllGather", 2**20 // 16))
        self.assertAlmostEqual(perf["coll_algobw_gbs"] * perf["coll_exec_time_us"] * 1e3 / 2**20, 1,
                               delta=0.02)
        self.assertAlmostEqual(perf["coll_busbw_gbs"] / perf["coll_algobw_gbs"], 15 / 16, places=4)

    def test_a_second_run_replaces_its_own_files_only(self):
        self.record()
        notes = self.write("run/telemetry/notes.txt", "mine")
        self.record(jobs=[INCAST])
        self.assertFalse((self.folder / "run/telemetry/nccl-inspector.log").exists())
        self.assertEqual(notes.read_text(), "mine")
        ports = self.write("run/telemetry/ports.csv", "mine")
        self.assertIn("telemetry/ports.csv",
                      self.weft("run", "in.yaml", "--out", "run", exits=(2,)).stderr)
        self.assertEqual(ports.read_text(), "mine")

    def test_format_1_keeps_its_findings_and_columns(self):
        saved = ROOT / "tests/format-1/telemetry"
        diagnosis = self.diagnosis(saved)
        self.assertEqual([(found["cause"], found["where"]) for found in diagnosis["findings"]],
                         [("lossy-link", ["host1", "leaf0"]), ("maintenance", ["spine1"])])
        self.assertTrue(all(answer["known"] for answer in diagnosis["answers"]))
        self.weft("run", saved / "scenario.yaml", "--out", "run")
        for path in saved.glob("telemetry/*.csv"):
            self.assertLessEqual(set(self.rows(path)[0]),
                                 set(self.rows(f"run/telemetry/{path.name}")[0]))

    def test_edited_files_read_alike_or_are_refused_at_their_line(self):
        shutil.copytree(ROOT / "tests/format-1/telemetry/telemetry", self.folder / "copy")
        expected = self.diagnosis("copy")
        header, *rows = (self.folder / "copy/ports.csv").read_text().splitlines()
        self.write("copy/ports.csv",
                   "\r\n".join(["\ufeffMy run", header.upper(), *rows[::-1], ",,"]))
        self.assertEqual(self.diagnosis("copy"), expected)
        for lines, message in (([header, *rows[:-1]], "cut short"),
                               ([header, rows[0] + "x"], "ports.csv:2: rx_crc_errors"),
                               ([header, rows[0], rows[0]],
                                "ports.csv:3: this sample is given twice"),
                               ([header.replace(",", "")], "ports.csv:1: no header")):
            self.write("copy/ports.csv", "\n".join(lines))
            self.assertIn(message, self.weft("diagnose", "copy", exits=(2,)).stderr)
        self.write("copy/manifest.json", '{"format": 2}')
        self.assertIn("format 2", self.weft("diagnose", "copy", exits=(2,)).stderr)

    def test_a_file_that_ends_early_between_two_rows_is_named(self):
        self.record({"kind": "link-down", "link": LINK}, telemetry={"samples": 8})
        self.assertEqual(self.diagnosis()["notes"], [])
        folder = self.folder / "run/telemetry"
        samples = len(json.loads((folder / "manifest.json").read_text())["times_ps"])
        for name, lost in (("ports.csv", samples), ("nics.csv", samples), ("fec.csv", samples),
                           ("events.csv", 1), ("nccl-inspector.log", 1)):
            whole = (folder / name).read_text().splitlines(keepends=True)
            (folder / name).write_text("".join(whole[:-lost]))
            rows = len(whole) - name.endswith(".csv")
            note = f"{name} has {rows - lost} of the {rows} rows"
            self.assertEqual([text[:len(note)] for text in self.diagnosis()["notes"]], [note])
            self.assertIn(note, self.weft("metrics", "run").stderr)
            (folder / name).write_text("".join(whole))

    def test_out_holds_the_document_and_the_page(self):
        saved = ROOT / "tests/format-1/telemetry"
        text = self.weft("diagnose", saved, "--out", "out").stdout
        self.assertIn("1. lossy-link at [host1, leaf0]", text)
        self.assertEqual(json.loads((self.folder / "out/diagnosis.json").read_text()),
                         self.diagnosis(saved))
        self.assertTrue("uncorrectable codewords" in (self.folder / "out/report.html").read_text())

    def test_prometheus_loads_the_export(self):
        self.record({"kind": "link-down", "link": LINK}, jobs=[TRAIN | {"name": 'a "b" \\c'}],
                    telemetry={"samples": 8})
        self.weft("metrics", "run", "--start", 1_700_000_000, "--out", ".")
        (self.folder / "data/wal").mkdir(parents=True)

        def promtool(*args):
            return subprocess.run(["promtool", "tsdb", *args], cwd=self.folder, check=True,
                                  capture_output=True, text=True).stdout

        promtool("create-blocks-from", "openmetrics", "metrics.om", "data")
        loaded = promtool("dump", "data").splitlines()
        exported = (self.folder / "metrics.om").read_text().splitlines()
        self.assertEqual(len(loaded), sum(not line.startswith("#") for line in exported))
        last = [row for row in self.rows("run/telemetry/ports.csv") if row["node"] == "host0"][-1]
        value, ms = [line for line in loaded
                     if '"weft_tx_bytes_total", node="host0"' in line][-1].split()[-2:]
        self.assertEqual(float(value), int(last["tx_bytes"]))
        self.assertEqual(int(ms), 1_700_000_000_000 + round(float(last["time_us"])))


if __name__ == "__main__":
    unittest.main()
