"""Files as terminals, spreadsheets and hands leave them: each reads right, or says why not."""
import json
import os
import unittest

from support import ROOT, WeftTest
from test_counters import ethtool, perfquery
from test_import import DOT, LAB, ImportTest
from test_replay import FOOTER, STAR, MiB, header, row

GREEN, PLAIN = "\x1b[01;32m", "\x1b[0m"
ROCE = "nv set qos roce\n"


class Imports(ImportTest):
    def port_rates(self, commands):
        topology = self.imported(ROCE + commands)["topology"]
        return self.size[0], topology["link"]["rate"]

    def test_colour_codes_change_nothing_when_the_job_reads_its_file(self):
        for text in (f"Nodes 2\n0->1 start 0 {GREEN}size{PLAIN} 100\n",
                     f"{GREEN}num_ranks{PLAIN} 2\nrank 0 {{ send 100b to 1 }}\n"
                     "rank 1 { recv 100b from 0 }\n"):
            self.imported(text)
            job, = self.results("s.yaml")["jobs"].values()
            self.assertEqual(job["bytes"], 100)

    def test_every_graph_of_a_dot_file_counts(self):
        more = 'graph more { "s3":"eth1" -- "b":"swp2" }\n'
        for between in "", "user@host:~$ cat more.dot\n":
            self.imported(DOT + between + more + "user@host:~$ \n")
            self.assertEqual(self.size, (3, 3, 6))
        self.assertEqual(self.imported(DOT.replace(" ", "\u00a0")), self.imported(DOT))
        self.assertIn("f0:11: this cable stands after",
                      self.refusal(DOT + '"s3":"eth1" -- "b":"swp2"\n}\n'))
        self.assertIn("f0:11: this is not valid DOT", self.refusal(DOT + more[:-12]))

    def test_a_bare_speed_that_could_be_gigabits_draws_a_warning(self):
        self.imported("graph { edge [speed=400]; h1 -- leaf:swp1; h2 -- leaf:swp2 }")
        self.assertIn('write "400G"', self.done.stderr)

    def test_a_second_list_of_links_is_not_dropped(self):
        again = LAB + '  links:\n    - endpoints: ["c1:eth2", "one:e1-3"]\n'
        self.assertIn('f0:15: "links" is given twice', self.refusal(again))
        self.assertIn("more follows the end", self.refusal('{"PORT": {}}\n{"PORT": {}}\n'))

    def test_nvue_breakouts_ranges_and_chained_commands(self):
        for commands, expected in [
                ("nv set interface swp1-2 link breakout 4x25G", (8, "25Gbps")),
                ("nv set interface swp1-3s0-1 link speed 50G", (6, "50Gbps")),
                ("nv set interface swp1-3 link auto-negotiate off speed 10G", (3, "10Gbps")),
                ("nv set interface swp1-3; sudo nv set interface swp1-4 link speed 10G && ls",
                 (4, "10Gbps"))]:
            self.assertEqual(self.port_rates(commands), expected, commands)
        self.assertIn("not a range of ports", self.refusal("nv set interface swp1s0-swp4s3"))

    def test_nvue_unsets_only_what_it_names(self):
        ports = "nv set interface swp1-3 link mtu 1500 speed 10G\n"
        for commands, expected in [("nv unset interface swp1-3 link mtu", (3, "10Gbps")),
                                   ("nv unset interface swp1-3 link speed", (3, "400Gbps")),
                                   ("nv unset interface swp2", (2, "10Gbps"))]:
            self.assertEqual(self.port_rates(ports + commands), expected, commands)
        pfc = ROCE + "nv set qos pfc default-global switch-priority 3"
        self.assertEqual(
            self.imported(pfc + ",4\nnv unset qos pfc default-global switch-priority 4"),
            self.imported(pfc))

    def test_nvue_marks_class_0_unless_told_not_to(self):
        self.assertNotIn("ecn", self.imported(ROCE)["switch"]["classes"]["0"])
        off = "nv set qos congestion-control default-global traffic-class 0 ecn disable"
        self.assertEqual(self.imported(ROCE + off)["switch"]["classes"]["0"]["ecn"], "none")

    def test_nvue_wrapped_or_of_two_switches_draws_a_warning(self):
        for text, warning in [
                ("nv set interface swp1-2 link mtu 921\n6\n", "are not read: 2;"),
                ("nv set system hostname a\nnv set system hostname b\n", "changes from a to b"),
                (f"me@a:~$ {ROCE}me@b:mgmt:~$ {ROCE}", "prompts are of a, b")]:
            self.imported(text)
            self.assertIn(warning, self.done.stderr)

    def test_nvue_commands_that_only_a_script_would_run_are_named(self):
        for line, warning in [
                ("if true; then nv set qos roce mode lossy; fi", "are not read: 3;"),
                ("ssh leaf01 'nv unset qos roce'", "are not read: 3;"),
                ("nv set interface swp$i link state down", ':3: "swp$i" holds a variable'),
                ("nv set interface swp{1..2} link state down", "holds a variable")]:
            self.imported(f"{ROCE}\n{line}\n")
            self.assertIn(warning, self.done.stderr)
        self.imported(f"{ROCE}\n# nv set qos roce mode lossy\necho done # nv unset qos\n")
        self.assertNotIn("not read", self.done.stderr)

    def test_a_cdf_keeps_its_unit_under_comments_and_quotes(self):
        for text, unit in [("0 0\n900 1\n# two words\n", 1), ('"0","0"\n"900","1"\n', 1),
                           ("1 1 0\n9 1 1 # the last\n", 1460), ("1 0\n3 1\n", 1)]:
            self.assertEqual(self.imported(text)["jobs"][0]["sizes_unit"], unit, text)

    def test_ns3_keys_with_colons_units_and_second_values(self):
        topology = "3 1 2\n2\n0 2 100Gbps 1us 0\n1 2 100Gbps 1us 0\n"
        scenario = self.imported(topology, "CC_MODE: 3\nSIMULATOR_STOP_TIME 10 ms\nCC_MODE: 7\n")
        self.assertEqual((scenario["nic"]["cc"]["kind"], scenario["until"]), ("timely", "10ms"))
        self.assertIn("f1:3: CC_MODE is set again", self.done.stderr)
        self.assertIn("f0:3: the error rate", self.refusal(topology.replace("us 0", "us -1")))

    def test_text_that_parses_as_chakras_metadata_is_still_text(self):
        self.write("flows.txt", "2\n0 1 3 100 3377 0.000001\n2 0 5 100 70148 0.000002\n")
        self.write("s.yaml", "topology: {kind: star, hosts: 3}\n"
                             "jobs: [{name: job, kind: trace, path: flows.txt}]\n")
        self.assertEqual(self.results("s.yaml")["jobs"]["job"]["bytes"], 3377 + 70148)

    def test_no_line_of_a_trace_is_lost(self):
        self.assertIn("f0:2:", self.refusal("Nodes 2\n0-1 start 0 size 9\n1->0 start 0 size 9\n"))
        self.assertIn("f0:3: a comment opens here",
                      self.refusal("num_ranks 2\nrank 0 { calc 5 }\n/* rank 1 { calc 9 }\n"))


class Counters(WeftTest):
    def diagnosis(self, *texts, flags=()):
        files = [self.write(f"d{index}", text) for index, text in enumerate(texts)]
        return json.loads(self.weft("diagnose", *files, *flags, "--json").stdout)

    def test_two_readings_in_one_file_are_snapshots_and_no_sum(self):
        for metric, form in [
                ("rx_pause", "  rx_prio3_pause: {}\n  rx_prio4_pause: 0\n"),
                ("rx_pause", 'node_ethtool_received_prio3_pause{{device="eth2"}} {}\n'),
                ("symbol_error", "SymbolErrorCounter:.....{}\n"),
                ("symbol_error", "mlx5_0/ports/1/counters/symbol_error:{}\n")]:
            port, = self.diagnosis(form.format(100) + form.format(130),
                                   flags=["--interval", "10s"])["ports"]
            self.assertEqual((port[metric], port["rise"][metric]), (130, 30), form)

    def test_pdsh_names_the_hosts_of_a_listing(self):
        line = "gpu{0}: /sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error:{0}\n"
        ports = self.diagnosis(line.format(1) + line.format(2))["ports"]
        self.assertEqual([(port["node"], port["symbol_error"]) for port in ports],
                         [("gpu1", 1), ("gpu2", 2)])

    def test_every_tool_in_a_file_is_read(self):
        ports = self.diagnosis(perfquery("Port counters", 1, PortXmitData=5) + ethtool())["ports"]
        self.assertEqual([port["tx_bytes"] for port in ports], [20, 10**12])

    def test_nodes_that_were_read_at_other_times_keep_their_rates(self):
        def scrape(node, seconds):
            return (f'node_time_seconds {1.7e9 + seconds}\nnode_uname_info{{nodename="{node}"}} 1\n'
                    f'node_ethtool_transmitted_bytes_total{{device="eth2"}} {seconds}\n')

        for seconds in 31, 300:
            ports = self.diagnosis(scrape("a", 0), scrape("a", 30), scrape("b", 0),
                                   scrape("b", seconds))["ports"]
            for port in ports:
                self.assertAlmostEqual(port["per_second"]["tx_bytes"], 1, delta=0.05, msg=port)
        both = self.write("both", scrape("a", 0) + scrape("b", 0))
        self.assertIn("both:5: this is of \"b\"", self.weft("diagnose", both, exits=(2,)).stderr)

    def test_a_folder_says_why_a_file_is_left_out(self):
        self.write("in/windows", ethtool().encode("utf-16"))
        os.symlink("loop", self.folder / "in/loop")
        self.assertIn("save it as UTF-8", self.weft("diagnose", "in", exits=(2,)).stderr)
        self.write("in/plain", ethtool())
        self.assertIn("save it as UTF-8", self.weft("diagnose", "in").stdout.replace("\n", " "))

    def test_telemetry_that_a_spreadsheet_changed_is_refused(self):
        for old, new, message in [(",804154,", ",8.04154E+11,", "rounded by a spreadsheet"),
                                  (",rx_bytes,", ",tx_bytes,", "two columns are called tx_bytes"),
                                  (",rx_bytes,", ",rx,", "the columns rx_bytes;")]:
            for path in (ROOT / "tests/format-1/telemetry/telemetry").iterdir():
                self.write(f"t/{path.name}", path.read_text().replace(old, new))
            self.assertIn(message, self.weft("diagnose", "t", exits=(2,)).stderr)


class Logs(WeftTest):
    def replay(self, rows, exits=(0,)):
        return self.weft("replay", self.write("log", header() + rows + FOOTER), "--fabric",
                         self.write("fabric.yaml", STAR), "--json", exits=exits)

    def test_decimal_commas_are_named(self):
        self.assertIn("log:8: no row has", self.replay(row(MiB, 47).replace(".", ","), (2,)).stderr)

    def test_a_row_wrapped_within_its_busbw_is_left_out(self):
        done = self.replay(row(MiB, 20) + row(2 * MiB, 47).replace(" 47.00", " 4\n7.00", 1))
        self.assertEqual([one["measured_GBps"] for one in json.loads(done.stdout)["rows"]], [20])
        self.assertIn("log:9: left out 1 row", done.stderr)


if __name__ == "__main__":
    unittest.main()
