"""Saved terminals, the meaning of each vendor's counters, and `weft diagnose --fabric`."""
import json
import unittest

from support import WeftTest
from test_counters import ethtool, inspector, perfquery

SICK = ethtool(rx_crc_errors_phy=90_000)
SOUND = ethtool(rx_crc_errors_phy=0, tx_bytes_phy=2 * 10**12)


def mlxlink_text(symbols=0, effective=0, speed="IB-NDR", fec="RS-FEC - (544,514)", bins=()):
    fields = {"State": "\x1b[32mActive\x1b[0m", "Speed": speed, "Width": "4x", "FEC": fec,
              "Time Since Last Clear [Min]": "60.0", "Symbol Errors": symbols,
              "Effective Physical Errors": effective, "Raw Physical BER": "2E-8"}
    fields |= {f"Bin {k}": f"[{k}]    {count}" for k, count in enumerate(bins)}
    return "\nOperational Info\n----------------\n" + \
        "".join(f"{name:32}: {value}\n" for name, value in fields.items())


def sonic_table(heading, *rows):
    return "".join("  ".join(f"{cell:>14}" for cell in row) + "\n"
                   for row in (heading, ["-" * 9] * len(heading), *rows))


def prefixed(prefix, text):
    return [prefix + line for line in text.splitlines()]


class CaptureTest(WeftTest):
    def diagnosis(self, *args):
        return json.loads(self.weft("diagnose", *args, "--json").stdout)

    def causes(self, *args):
        return [(found["cause"], *found["where"]) for found in self.diagnosis(*args)["findings"]]

    def causes_in(self, text, *args):
        return self.causes(self.write("a.txt", text), *args)


class Terminals(CaptureTest):
    def test_the_host_and_the_device_come_from_wherever_they_stand(self):
        mixed = "\n".join(line for pair in zip(prefixed("gpu01: ", SICK),
                                               prefixed("gpu02: ", SOUND)) for line in pair)
        rule = "-" * 15 + "\n"
        for text in (
                f"ops@login:~$ pdsh -w gpu0[1-2] ethtool -S eth2\n{mixed}\nops@login:~$ ",
                f"[root@gpu01 ~]# ethtool -S eth2\n{SICK}[root@gpu02 ~]# ethtool -S eth2\n{SOUND}",
                f"$ ssh -i key gpu01 ethtool -S eth2\n{SICK}$ ssh gpu02 ethtool -S eth2\n{SOUND}",
                f"=== gpu01 eth2 ===\n{SICK}=== gpu02 eth2 ===\n{SOUND}",
                f"==> gpu01-eth2.txt <==\n{SICK}\n==> gpu02-eth2.txt <==\n{SOUND}",
                f"$ clush -b ethtool -S eth2\n{rule}gpu01\n{rule}{SICK}{rule}gpu02\n{rule}{SOUND}",
                *("\n".join(prefixed(label.format(0), "gpu01\neth2\n" + SICK) +
                            prefixed(label.format(1), "gpu02\neth2\n" + SOUND))
                  for label in (" {}: ", "[1,{}]<stdout>:"))):
            with self.subTest(text[:40]):
                self.assertEqual(self.causes_in(text), [("lossy-link", "gpu01", "eth2")])

    def test_text_from_a_mail_or_a_ticket(self):
        capture = f"root@gpu01:~# /usr/sbin/ethtool -S eth2\n{SICK}"
        for text in "\n".join(prefixed("> > ", capture)), f"```console\n{capture}```\n":
            self.assertEqual(self.causes_in(text), [("lossy-link", "gpu01", "eth2")])
            self.assertEqual(self.diagnosis("a.txt")["unread"], [])

    def test_perfquery_is_of_its_host_only_without_an_address(self):
        text = perfquery("Port counters", 1, SymbolErrorCounter=500)
        for capture, place in (("root@gpu01:~# perfquery -C mlx5_2 -P 1\n" + text, "gpu01"),
                               ("\n".join(prefixed("gpu01: ", text)), "gpu01"),
                               ("root@gpu01:~# perfquery -C mlx5_2 12 1\n" + text, "lid12")):
            self.assertEqual([found[1] for found in self.causes_in(capture)], [place])

    def test_a_host_that_did_not_answer_withholds_the_no(self):
        sound = "\n".join(prefixed("gpu01: ", SOUND))
        for failure, known in (("pdsh@login: gpu02: ssh exited with exit code 255", False),
                               ("gpu02: bash: ethtool: command not found", False),
                               ("ibpanic: [14] main: stat of IB device 'mlx5_8' failed", False),
                               ("$ sl\nbash: sl: command not found", True)):
            diagnosis = self.diagnosis(self.write("a.txt", f"{sound}\n{failure}\n"))
            self.assertEqual((len(diagnosis["unread"]), diagnosis["answers"][2]["known"]),
                             (1, known))

    def test_a_pager_hides_no_heading(self):
        first, second = (perfquery("Port counters", port, SymbolErrorCounter=500)
                         for port in (1, 2))
        for pager in "\x1b[7m--More--\x1b[m        ", "--More--(40%)\r             \r":
            self.assertEqual(len(self.causes_in(first + pager + second)), 2)

    def test_files_named_after_hosts_are_not_snapshots(self):
        for first, second in ("gpu01", "gpu02"), ("alder", "birch"), ("10.0.0.1", "10.0.0.2"):
            files = [self.write(f"{first}-all/{first}.txt", SICK),
                     self.write(f"{first}-all/{second}.txt", SOUND)]
            for args in files, [f"{first}-all"]:
                self.assertEqual(self.causes(*args), [("lossy-link", first, "0")])
        self.write("counted/1", SICK)
        self.write("counted/2", SOUND)
        self.assertEqual(self.causes("counted"), [("lossy-link", "1", "0")])

    def test_before_and_after_pair_up_by_host_in_any_order(self):
        for host, errors in ("gpu01", 90_000), ("gpu02", 90_007):
            self.write(f"all/{host}-after.txt", ethtool(rx_crc_errors_phy=errors))
            self.write(f"all/{host}-before.txt", SICK)
        self.assertEqual(self.causes("all", "--interval", "10s"), [("lossy-link", "gpu02", "0")])

    def test_repeats_are_snapshots_only_if_something_says_so(self):
        one, two = ethtool(link_down_events_phy=1), ethtool(link_down_events_phy=2)
        self.assertEqual(self.causes_in(one + two), [])
        self.assertEqual(self.causes_in(f"== eth0\n{one}== eth1\n{two}"), [])
        self.assertEqual(self.causes_in(one + two, "--interval", "1s")[0][0], "down-link")
        dated = f"Mon Jun  2 10:00:00 UTC 2025\n{one}Mon Jun  2 10:00:40 UTC 2025\n{two}"
        self.assertEqual(self.causes_in(dated)[0][0], "down-link")
        self.assertEqual(self.diagnosis("a.txt")["span_us"], 40e6)

    def test_a_part_that_is_not_read_is_named_and_withholds_the_no(self):
        lines = SOUND.count("\n")
        for more, known in (("$ uptime\n 10:00 up 3 days\n", True),
                            ("$ niccli stats\nFCS errors    4711\n", False),
                            ("Input CRC errors    4711\n", False)):
            diagnosis = self.diagnosis(self.write("a.txt", SOUND + more))
            self.assertEqual([part["at"] for part in diagnosis["unread"]],
                             [f"{self.folder}/a.txt:{lines + more.count(chr(10))}"])
            self.assertEqual(diagnosis["answers"][2]["known"], known)
        self.assertIn("leaves out 1 part", self.weft("diagnose", "a.txt").stdout)

    def test_text_that_is_not_utf_8_is_refused_at_its_line(self):
        self.write("a.txt", SICK.encode() + "# M\u00fcnchen\n".encode("cp1252"))
        self.write("a.yaml", "name: M\u00fcnchen\n".encode("cp1252"))
        for command, place in ("diagnose", "a.txt:8"), ("run", "a.yaml:1"):
            self.assertIn(f"{place}: this is not UTF-8",
                          self.weft(command, place[:-2], exits=(2,)).stderr)


class Meanings(CaptureTest):
    def test_mlxlink_counts_what_the_link_could_not_resend(self):
        prompt = "ops@fir1:~$ sudo mlxlink -d mlx5_2 -c\n"
        self.assertEqual(self.causes_in(prompt + mlxlink_text(effective=3)), [])
        for text in mlxlink_text(symbols=610), mlxlink_text(effective=3, speed="400G"):
            self.assertEqual(self.causes_in(prompt + text), [("lossy-link", "fir1", "mlx5_2/1")])

    def test_a_modules_description_is_no_unread_counter(self):
        text = mlxlink_text() + "\nModule Info\n-----------\nCompliance : 50GBASE with RS FEC\n"
        self.assertEqual(self.diagnosis(self.write("a", text))["unread"], [])

    def test_rdma_statistic_however_it_is_wrapped(self):
        for space in " ", "\n", "\n\t":
            files = [self.write(name, "link mlx5_0/1 rx_write_requests 7 " +
                                space.join(["packet_seq_err", naks, "np_cnp_sent", "0"]))
                     for name, naks in (("before", "5"), ("after", "905"))]
            self.assertIn("900 NAKs", self.diagnosis(*files)["answers"][1]["answer"])

    def test_ibqueryerrors_lists_only_what_has_errors(self):
        def sweep(name, bad, ports="", suppressed=""):
            return self.write(name, f'Errors for "gpu01 mlx5_0"\n{ports}\n## 2 nodes checked, '
                                    f"9 ports checked, {bad} ports have errors\n"
                                    f"## Suppressed: {suppressed}\n")

        port = "GUID 0x1 port 1: [SymbolErrorCounter == 40]"
        self.assertEqual(self.causes(sweep("before", 0), sweep("after", 1, port)),
                         [("lossy-link", "gpu01", "mlx5_0/1")])
        waits = "GUID 0x1 port 1: [PortXmitWait == 4]"
        for bad, suppressed, known in ((1, "", True), (2, "", False),
                                       (1, "SymbolErrorCounter PortRcvErrors", False)):
            diagnosis = self.diagnosis(sweep("a", bad, waits, suppressed))
            self.assertEqual(diagnosis["answers"][2]["known"], known)

    def test_sonics_aliases_gearboxes_and_periods(self):
        heading = ["STATE", "FEC_UNCORR"]
        text = sonic_table(["IFACE", *heading], ["etp1a", "U", 3], ["PortChannel1", "U", 3]) + \
            sonic_table(["GB IFACE", *heading], ["Ethernet8 Line", "U", 2])
        self.assertEqual([found[2] for found in self.causes_in(text)], ["etp1a", "Ethernet8/Line"])
        period = "admin@leaf1:~$ show interfaces counters -p 5\n" + \
            sonic_table(["IFACE", "STATE", "RX_ERR"], ["Ethernet0", "U", 500])
        self.assertEqual(self.causes_in(period * 2), [("lossy-link", "leaf1", "Ethernet0")])

    def test_bins_without_their_heading_are_named(self):
        text = sonic_table(["IFACE", "STATE", "FEC_UNCORR"], ["Ethernet0", "U", 0]) + "BIN11  2\n"
        self.assertFalse(self.diagnosis(self.write("a", text))["answers"][2]["known"])

    def test_a_bin_is_judged_by_what_its_code_corrects(self):
        self.assertEqual(self.causes_in(mlxlink_text(bins=[9] * 8)), [])
        short = mlxlink_text(fec="LL_50G_RS_FEC_PLR -(272,257+1)", bins=[9] * 8)
        self.assertEqual(self.causes_in(short)[0][0], "degrading-link")

    def test_a_saturated_counter_is_no_measure(self):
        for errors, findings in (1, 0), (5000, 1):
            text = perfquery("Port counters", 1, SymbolErrorCounter=errors, PortRcvData=2**32 - 1)
            self.assertEqual(len(self.causes_in(text)), findings)

    def test_a_hosts_discards_and_missing_receives_get_their_own_advice(self):
        port = "/sys/class/infiniband/mlx5_0/ports/1"
        for text, advice in ((ethtool(rx_discards_phy=0, rx_prio3_cong_discard=10**7), "PCIe"),
                             (f"{port}/counters/port_rcv_packets:10000\n"
                              f"{port}/hw_counters/out_of_buffer:50\n", "posts its receives")):
            found, = self.diagnosis(self.write("a", text))["findings"]
            self.assertEqual(found["cause"], "slow-host")
            self.assertIn(advice, found["advice"])

    def test_broadcom(self):
        def reading(name, errors, held):
            return self.write(name, f"NIC statistics:\n  [0]: rx_ucast_packets: 5\n"
                                    f"  rx_total_frames: 9000\n  rx_fcs_err_frames: {errors}\n"
                                    f"  tx_pfc_frames: {held}\n"
                                    f"  pfc_pri3_tx_duration_us: {held}\n")

        found = self.causes(reading("before", 0, 0), reading("after", 27, 10**6),
                            "--interval", "2s")
        self.assertEqual([cause[0] for cause in found], ["lossy-link", "pause-spreading"])

    def test_frames_over_the_mtu_are_no_fault_of_the_link(self):
        def database(name, **counters):
            return self.write(name, json.dumps({
                "COUNTERS_PORT_NAME_MAP": {"Ethernet0": "oid:0x1"},
                "COUNTERS:oid:0x1": {f"SAI_PORT_STAT_{key}": str(count)
                                     for key, count in counters.items()}}))

        for counter, findings in ("DOT3_STATS_FRAME_TOO_LONGS", 0), ("DOT3_STATS_FCS_ERRORS", 1):
            files = [database(f"t{n}", IF_IN_ERRORS=n, **{counter: n}) for n in (0, 40)]
            self.assertEqual(len(self.causes(*files)), findings)

    def test_sonics_tables(self):
        counters = sonic_table(["IFACE", "STATE", "RX_OK", "RX_BPS", "RX_ERR", "TX_OK"],
                               ["Ethernet0", "U", "9,000,000", "1.20 MB/s", "5,000", "8,000"],
                               ["Ethernet8", "X", "0", "N/A", "0", "0"])
        found, = self.diagnosis(self.write("a", counters))["findings"]
        self.assertIn("before you drain", found["advice"])
        text = "admin@leaf1:~$ show interfaces counters\n" + counters + \
            sonic_table(["IFACE", "STATE", "FEC_CORR", "FEC_UNCORR"], ["Ethernet0", "U", 7, 0],
                        ["Ethernet4", "U", "136,403", 34]) + \
            sonic_table(["Port Rx", "PFC0", "PFC3"], ["Ethernet0", 0, 900]) + \
            "admin@leaf1:~$ show interfaces counters fec-histogram Ethernet12\n" + \
            sonic_table(["Symbol Errors Per Codeword", "Codewords"], ["BIN0", 10**9], ["BIN11", 2])
        self.assertEqual(self.causes_in(text), [("lossy-link", "leaf1", "Ethernet4"),
                                                ("degrading-link", "leaf1", "Ethernet12"),
                                                ("pause-spreading", "leaf1", "Ethernet0")])

    def test_ibqueryerrors_and_ibstat(self):
        report = '''ops@login:~$ ibqueryerrors
Errors for 0x2002 "MF0;leaf1:MQM9700/U1"
   GUID 0x2002 port ALL: [SymbolErrorCounter == 250] [PortXmitWait == 7 (7.000)]
   GUID 0x2002 port 33: [SymbolErrorCounter == 250]
Errors for "gpu01 mlx5_3"
   GUID 0x1001 port 1: [LinkDownedCounter == 9]
ops@gpu02:~$ ibstat
CA 'mlx5_0'
\tNumber of ports: 1
\tPort 1:
\t\tState: Down
\t\tRate: 10
'''
        self.assertEqual(self.causes_in(report), [("lossy-link", "leaf1", "33"),
                                                  ("down-link", "gpu01", "mlx5_3/1")])
        self.assertIn("gpu02 port mlx5_0/1", self.diagnosis("a.txt")["notes"][-1])

    def test_inspectors_onset_is_when_the_collective_began(self):
        records = [json.loads(inspector(rank, n, 1000 if n < 6 else 3000))
                   for rank in range(4) for n in range(10)]
        for record in records:
            record["metadata"]["dump_timestamp_us"] = 1_750_000_500_000_000
            start = 1_750_000_000_000_000 + record["coll_perf"]["coll_sn"] * 10**7
            record["coll_perf"]["event_trace_ts"] = {"coll_start_ts": start}
        log = self.write("log", "\n".join(map(json.dumps, records)))
        self.assertIn("at 60 s", self.diagnosis(log)["answers"][0]["answer"])


class Cabling(CaptureTest):
    def dot(self, *cables):
        return self.write("plan.dot", "graph G {\n" + "".join(
            '"{}":"{}" -- "{}":"{}" [speed="400G"]\n'.format(*cable) for cable in cables) + "}\n")

    def test_both_ends_of_a_link_are_one_finding(self):
        plan = self.dot(("gpu01", "eth2", "leaf1", "swp1"), ("gpu02", "eth2", "leaf1", "swp2"))
        text = f"root@gpu01.example.org:~# ethtool -S eth2\n{SICK}" \
            f"root@leaf1:~# ethtool -S swp1\n{SICK}root@gpu09:~# ethtool -S eth2\n{SOUND}"
        self.assertEqual(self.causes_in(text, "--fabric", plan), [("lossy-link", "gpu01", "leaf1")])
        diagnosis = self.diagnosis("a.txt", "--fabric", plan)
        self.assertIn("gpu09 port eth2", diagnosis["notes"][-1])
        self.assertFalse(diagnosis["answers"][5]["known"])
        self.assertIn("none of the ports", self.weft("diagnose", self.write("b", SICK),
                                                     "--fabric", plan, exits=(2,)).stderr)

    def test_a_lid_leads_to_its_link(self):
        dump = self.write("net", '''Switch 40 "S-00000000000000aa" # "leaf1" base port 0 lid 12
[1] "H-0000000000000010"[1](11) # "gpu01 mlx5_0" lid 3 4xNDR
[2] "H-0000000000000020"[1](21) # "gpu02 mlx5_0" lid 4 4xNDR
''')
        text = perfquery("Port counters", 2, SymbolErrorCounter=500)
        self.assertEqual(self.causes_in(text, "--fabric", dump),
                         [("lossy-link", "leaf1", "gpu02/mlx5_0")])

    def snapshots(self, ports):
        """Two readings a second apart, in which each port sends so many gigabytes."""
        for name, share in ("before", 0), ("after", 10**9):
            self.write(name, "".join(
                f"root@{node}:~# ethtool -S {port}\n" +
                ethtool(tx_bytes_phy=sent * share, tx_packets_phy=sent * share // 4000)
                for (node, port), sent in ports.items()))
        return "before", "after", "--interval", "1s", "--fabric", "plan.dot"

    def test_a_collision_shows_in_real_counters(self):
        self.dot(*((f"gpu{n}", "eth0", f"leaf{n // 2}", f"swp{n % 2}") for n in range(4)),
                 *((f"leaf{a}", f"swp1{b}", f"spine{b}", f"swp{a}")
                   for a in (0, 1) for b in (0, 1)))
        hosts = {("gpu0", "eth0"): 24, ("gpu1", "eth0"): 24}
        for first, expected in (24, []), (48, [("hash-collision", "leaf0", "spine0")]):
            uplinks = {("leaf0", "swp10"): first, ("leaf0", "swp11"): 48 - first}
            self.assertEqual(self.causes(*self.snapshots(hosts | uplinks)), expected)

    def test_a_link_is_held_to_the_fabrics_speed_and_state(self):
        plan = self.dot(*((f"gpu{n}", "mlx5_0", "leaf1", f"swp{n}") for n in range(3)))
        text = "".join(f"ops@gpu{n}:~$ ibstat\nCA 'mlx5_0'\n Port 1:\n State: {state}\n"
                       f" Rate: {rate}\n" for n, (state, rate) in
                       enumerate([("Active", 400), ("Active", 200), ("Down", 10)]))
        self.assertEqual(self.causes_in(text, "--fabric", plan),
                         [("down-link", "gpu2", "leaf1"), ("slow-link", "gpu1", "leaf1")])

    def test_an_incast_shows_in_real_counters(self):
        self.dot(*((f"gpu{n}", "eth0", "leaf0", f"swp{n}") for n in range(5)))
        sent = {(f"gpu{n}", "eth0"): 12 * (n > 0) for n in range(5)} | \
            {("leaf0", f"swp{n}"): 48 * (n == 0) for n in range(5)}
        self.assertEqual(self.causes(*self.snapshots(sent)), [("incast", "gpu0")])

    def test_planes_are_compared_only_where_all_were_read(self):
        self.dot(*((f"gpu{n}", f"eth{p}", f"leaf{p}", f"swp{n}") for n in (0, 1) for p in (0, 1)))
        sent = {(f"gpu{n}", f"eth{p}"): 20 - 12 * p for n in (0, 1) for p in (0, 1)}
        self.assertEqual(self.causes(*self.snapshots(sent)), [("plane-imbalance", "plane1")])
        diagnosis = self.diagnosis(*self.snapshots({("gpu0", "eth0"): 20}))
        self.assertEqual((diagnosis["findings"], diagnosis["answers"][3]["known"]), ([], False))


if __name__ == "__main__":
    unittest.main()
