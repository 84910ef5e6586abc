import json
import os
import pty
import subprocess
import sys
import unittest

from support import ROOT, WEFT, WeftTest

SCENARIO = """\
name: réseau
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 2}
jobs:
  - {name: job, kind: incast, hosts: 0-2, to: 3, size: 2MB}
"""


class Run(WeftTest):
    def setUp(self):
        super().setUp()
        self.write("s.yaml", SCENARIO)

    def test_the_summary_fits_one_screen(self):
        done = self.weft("run", "s.yaml", "--quiet")
        lines = done.stdout.splitlines()
        self.assertLessEqual(len(lines), 24)
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertIn("leaf1 -> host3", done.stdout)
        self.assertNotIn("retransmits", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_the_saved_files_agree_and_reproduce_the_run(self):
        results = self.results("s.yaml", "--out", "out", "--set", "seed=5")
        self.assertEqual(json.loads((self.folder / "out/results.json").read_text()), results)
        self.assertEqual(self.results("out/scenario.yaml", "--out", "out", "--threads", 3), results)
        flows, ports = self.rows("out/flows.csv"), self.rows("out/ports.csv")
        self.assertEqual(max(float(row["fct_us"]) for row in flows),
                         results["jobs"]["job"]["time_us"])
        self.assertEqual(sum(int(row["ecn_marks"]) for row in ports),
                         results["counters"]["ecn_marks"])
        self.assertEqual(len(ports), 2 * results["fabric"]["links"])

    def test_files_as_people_save_them(self):
        expected = self.results("s.yaml")
        for text in (SCENARIO.replace("\n", "\r\n"), "\ufeff" + SCENARIO,
                     "# a title\n---\n\n" + SCENARIO, SCENARIO.replace("kind: in", "Kind: In"),
                     SCENARIO.replace("hosts_per_leaf", "hosts-per-leaf")):
            self.assertEqual(self.results(self.write("v.yaml", text)), expected)
        wide = self.write("v.yaml", SCENARIO.encode("utf-16"))
        self.assertIn("UTF-8", self.weft("run", wide, exits=(2,)).stderr)

    def test_bad_input_writes_nothing(self):
        self.write("bad.yaml", SCENARIO.replace("2MB", "2Gbps"))
        done = self.weft("run", "bad.yaml", "--out", "out", "--json", exits=(2,))
        self.assertRegex(done.stderr, r"^bad\.yaml:4: ")
        self.assertEqual(done.stdout, "")
        self.assertFalse((self.folder / "out").exists())

    def test_a_users_file_is_never_replaced(self):
        self.write("scenario.yaml", SCENARIO)
        self.weft("run", "scenario.yaml", "--out", ".", exits=(2,))
        self.assertEqual((self.folder / "scenario.yaml").read_text(), SCENARIO)

    def test_an_unfinished_job_exits_3_with_its_results(self):
        results = self.results("s.yaml", "--set", "until=20us", "--out", "out", exits=(3,))
        self.assertIn("until", results["jobs"]["job"]["reason"])
        self.assertEqual({row["fct_us"] for row in self.rows("out/flows.csv")}, {""})

    def test_names_stay_text(self):
        name = '=1+1,"x"\x1b[2J'
        done = self.weft("run", "s.yaml", "--out", "out",
                         "--set", f"jobs.job.name={json.dumps(name)}")
        self.assertEqual(self.rows("out/flows.csv")[0]["job"], "'" + name)
        self.assertNotIn("\x1b", done.stdout)
        self.assertIn(name, self.results("out/scenario.yaml")["jobs"])

    def test_a_trace_follows_every_packet(self):
        plain = self.results("s.yaml")
        self.assertEqual(self.results("s.yaml", "--trace", "job", "--out", "out"), plain)
        events = [row["event"] for row in self.rows("out/trace.csv")]
        self.assertEqual(events.count("placed"), plain["counters"]["data_packets"])
        self.assertEqual(events.count("forwarded"), 489 * (3 + 3 + 1))
        self.results("s.yaml", "--out", "out")
        self.assertFalse((self.folder / "out/trace.csv").exists())

    def test_a_long_run_shows_progress_on_a_terminal(self):
        reader, terminal = pty.openpty()
        with subprocess.Popen([WEFT, "run", "s.yaml", "--set", "jobs.job.size=1TB",
                               "--set", "engine=packet"],
                              cwd=self.folder, stdout=subprocess.DEVNULL, stderr=terminal) as run:
            os.close(terminal)  # so that reading fails if weft ends
            shown = b""
            while b"so far" not in shown:
                shown += os.read(reader, 200)
            run.kill()
        os.close(reader)
        self.assertTrue(shown.startswith(b"this is a long run"))
        self.assertIn(b"% of packets sent", shown)

    def test_usage(self):
        self.assertIn('did you mean "run"', self.weft("rnu", exits=(2,)).stderr)
        self.assertIn("--trace", self.weft("run", "--help").stdout)
        self.weft("run", "s.yaml", "--threads", 0, exits=(2,))
        self.weft("run", "missing.yaml", exits=(2,))
        for flags, remedy in ((["--thread", 2], 'did you mean "--threads"'),
                              (["--seed=2"], "--set seed=VALUE"), (["seed=2"], "put --set before"),
                              (["--out", "--json"], "is missing"), (["--trace", ""], "empty")):
            self.assertIn(remedy, self.weft("run", "s.yaml", *flags, exits=(2,)).stderr)
        self.assertIn("weft run s.yaml", self.weft("s.yaml", exits=(2,)).stderr)
        self.assertIn("before it", self.weft("--json", exits=(2,)).stderr)

    def test_a_flags_number_is_decimal(self):
        done = self.weft("compare", "s.yaml", "--set", "jobs.job.size=1", "--seeds=010", "--json")
        self.assertEqual(len(json.loads(done.stdout)["runs"][0]["seeds"]), 10)


class Check(WeftTest):
    def test_fills_in_defaults_and_needs_no_jobs(self):
        self.write("s.yaml", "topology: {kind: star, hosts: 3}")
        checked = json.loads(self.weft("check", "s.yaml", "--json").stdout)
        self.assertEqual(checked["fabric"], {"hosts": 3, "switches": 1, "links": 3})
        self.assertEqual(checked["scenario"]["switch"]["ecn"]["min"], 150_000)
        self.assertEqual(checked["scenario"]["nic"]["latency"], "500ns")
        self.write("again.json", json.dumps(checked["scenario"], indent="\t"))
        self.assertEqual(json.loads(self.weft("check", "again.json", "--json").stdout), checked)
        self.assertIn("no jobs", self.weft("run", "s.yaml", exits=(2,)).stderr)

    def test_set_reaches_an_entry_by_its_name_or_position(self):
        self.write("s.yaml", SCENARIO.replace("name: job", "name: llama-3.1"))
        for key in "jobs.llama-3.1.size", "jobs.0.size", "jobs[0].size":
            checked = json.loads(self.weft("check", "s.yaml", "--json", "--set", f"{key}=7").stdout)
            self.assertEqual(checked["scenario"]["jobs"][0]["size"], 7)

    def test_a_new_kind_keeps_only_the_keys_that_mean_the_same(self):
        def control(written, change):
            self.write("s.yaml", f"{SCENARIO}nic: {{cc: {{{written}}}}}")
            done = self.weft("check", "s.yaml", "--json", "--set", f"nic.cc={change}")
            return json.loads(done.stdout)["scenario"]["nic"]["cc"]
        self.assertEqual(control("kind: timely, beta: 0.9", "cubic")["beta"], 0.7)
        self.assertEqual(control("kind: hpcc, min_rate: 2G", "dcqcn")["rpg_min_rate"], "2Gbps")
        self.assertEqual(control("kind: hpcc, min_rate: 2G",
                                 "{kind: dcqcn, rpg_min_rate: 3G}")["rpg_min_rate"], "3Gbps")

    def test_an_overrides_keys_ignore_letter_case(self):
        self.write("s.yaml", SCENARIO
                   + "nic: {overrides: [{Hosts: 0, CC: none}, {hosts: 1, CC: none}]}")
        self.assertIn("cc dcqcn and none", self.weft("run", "s.yaml").stdout)

    def test_a_pipe_is_read_once_for_all_variants(self):
        done = subprocess.run([WEFT, "check", "/dev/stdin"], capture_output=True, text=True,
                              input=SCENARIO + "variants: {a: {seed: 2}}")
        self.assertEqual(done.returncode, 0, done.stderr)


class Import(WeftTest):
    def test_ns3_hosts_may_follow_the_switches(self):
        self.write("mix/config.txt", "TOPOLOGY_FILE mix/topology.txt\r\nFLOW_FILE flow.txt\r\n")
        self.write("mix/topology.txt", "3 1 2\n0\n0 1 100Gbps 1us 0\n0 2 100Gbps 1us 0\n")
        self.write("mix/flow.txt", "1\n2 1 3 100 10000 0\n")
        self.write("elsewhere/s.yaml", self.weft("import", "mix/config.txt").stdout)
        self.results("elsewhere/s.yaml", "--out", "out")
        flow, = self.rows("out/flows.csv")
        self.assertEqual((flow["src"], flow["dst"]), ("1", "0"))
        self.assertAlmostEqual(float(flow["fct_us"]), 4 + (11 * 1048 + 2 * 52) * 8 / 1e5)

    def test_a_matrix_alone_gets_a_fabric_and_a_comment(self):
        self.write("m.cm", "Nodes 16\nConnections 1\n0->15 start 0 size 1000\n")
        self.assertIn("# No topology was given", self.weft("import", "m.cm", "--out", "o").stdout)
        self.assertEqual(self.results("o/scenario.yaml")["fabric"]["hosts"], 16)

    def test_an_unknown_format_is_named(self):
        self.write("notes.txt", "hello\n")
        self.assertIn("notes.txt:1", self.weft("import", "notes.txt", exits=(2,)).stderr)
        self.assertIn("empty", self.weft("import", self.write("e.cm", "\n"), exits=(2,)).stderr)


class Project(WeftTest):
    def test_the_reference_page_is_current(self):
        self.assertEqual((ROOT / "docs/reference.md").read_text(), self.weft("reference").stdout,
                         "run `make docs`")

    def test_the_layer_check_catches_an_upward_include(self):
        self.write("core/a.hpp", '#include "nic/nic.hpp"\n')
        done = subprocess.run([sys.executable, ROOT / "scripts/check_layers.py", self.folder],
                              capture_output=True, text=True)
        self.assertIn("core/ may not use nic/", done.stderr)


if __name__ == "__main__":
    unittest.main()
