"""iblinkinfo, Slurm's files, forwarding tables, tables of sizes, and logs against a baseline."""
import itertools
import json
import unittest

from support import WeftTest

# Two leaves with two servers each, under two spines. Each node has its LID, and each cable is a
# node and a port at both ends.
LIDS = {"n0 HCA-1": 1, "n1 HCA-1": 2, "n2 HCA-1": 3, "n3 HCA-1": 4,
        "leaf0": 5, "leaf1": 6, "spine0": 7, "spine1": 8}
CABLES = [(f"n{n} HCA-1", 1, f"leaf{n // 2}", 20 - n % 2) for n in range(4)] + \
    [(f"leaf{a}", 9 - b, f"spine{b}", 3 + a) for a in (0, 1) for b in (0, 1)]


def iblinkinfo(one_line=False):
    text = ""
    for name, lid in LIDS.items():
        if not one_line:
            text += f"CA: {name}:\n" if lid < 5 else f"Switch: 0x{lid:016x} {name}:\n"
        for a, near, b, far in CABLES + [(b, far, a, near) for a, near, b, far in CABLES]:
            own = f'0x{lid:016x} "  {a}"' if one_line else f"0x{lid:016x}" if lid < 5 else ""
            if a == name:
                text += f"  {own}  {lid}  {near}[  ] ==( 4X  53.125 Gbps Active/  LinkUp)==>  " \
                    f'{LIDS[b]}  {far}[  ] "{b}" ( )\n'
    return text + '  8  30[  ] ==(   Down/ Polling)==>   [  ] "" ( )\n'


def dump_fts(spines):
    """Traffic for server n goes by the spine `spines[n]`."""
    text = ""
    for name, lid in list(LIDS.items())[4:]:
        text += f"Unicast lids [0x0-0x8] of switch Lid {lid} guid 0x{lid:016x} ({name}):\n"
        for n in range(4):
            port = 3 + n // 2 if lid > 6 else 20 - n % 2 if n // 2 == lid - 5 else 9 - spines[n]
            text += f"0x{n + 1:04x} {port:03} : (Channel Adapter portguid 0x{n + 1:016x}: 'x')\n"
    return text


def nccl_log(servers, busbw, gpus=1, extra="", wrong=0, listed=None):
    ranks = len(servers) * gpus
    algbw = busbw * ranks / (2 * ranks - 2)
    half = f"{2**26 / algbw / 1e3:.1f} {algbw:.2f} {busbw:.2f} {{}}" + " 1.40" * len(extra.split())
    return "# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1 minBytes 8\n" + \
        "".join(f"#  Rank {rank} Group 0 Pid 9 on {servers[rank // gpus]} device {rank % gpus} "
                "[0x1b] NVIDIA H100\n" for rank in listed or range(ranks)) + \
        f"# size count type redop root {f'time algbw busbw #wrong {extra} ' * 2}\n" \
        f"{2**26} {2**24} float sum -1 {half.format(0)} {half.format(wrong)}\n" \
        "# Avg bus bandwidth : 1\n"


class ClusterTest(WeftTest):
    def imported(self, *texts):
        files = [self.write(f"file{index}", text) for index, text in enumerate(texts)]
        return self.write("cluster.yaml", self.weft("import", *files).stdout)

    def checked(self, *texts):
        return json.loads(self.weft("check", self.imported(*texts), "--json").stdout)

    def refusal(self, *texts):
        files = [self.write(f"file{index}", text) for index, text in enumerate(texts)]
        return self.weft("import", *files, exits=(2,)).stderr

    def replay(self, *args):
        return json.loads(self.weft("replay", *args, "--json").stdout)


class Cabling(ClusterTest):
    def test_iblinkinfo_in_both_forms(self):
        for text in iblinkinfo(), iblinkinfo(True), "[ops@n0 ~]$ iblinkinfo\n" + iblinkinfo():
            checked = self.checked(text)
            self.assertEqual([checked["fabric"][key] for key in ("hosts", "switches", "links")],
                             [4, 4, 8])
            self.assertEqual(checked["scenario"]["topology"]["link"]["rate"], "200Gbps")
        self.assertIn("file0:2", self.refusal(iblinkinfo().replace("LinkUp)", "\nLinkUp)", 1)))

    def test_a_twin_collides_where_the_tables_do(self):
        def time(spines):
            fabric = self.imported("$ iblinkinfo\n" + iblinkinfo() + "$ dump_fts\n" +
                                   dump_fts(spines))
            return self.results(fabric, "--set", "jobs=[{name: a, kind: shift, by: 2, size: 8MB}]",
                                "--set", "nic.cc=none")["jobs"]["a"]["time_us"]

        self.assert_between(time([0, 0, 0, 0]) / time([0, 1, 0, 1]), 1.8, 2.2)
        tables = dump_fts([0] * 4)
        self.assertIn("ibnetdiscover", self.refusal(tables))
        self.assertIn("spine1", self.refusal(iblinkinfo(), tables[:tables.rindex("Unicast")]))
        self.assertIn("never arrives",
                      self.refusal(iblinkinfo(), tables.replace("0x0001 003", "0x0001 004")))

    def test_slurms_topology_and_host_lists(self):
        text = "# two racks\nSwitchName=s1 Nodes=dgx[008-011]\nswitchname=s2 \\\n" \
            " Nodes=dgx[012,014],x7\nSwitchName=top Switches=s[1-2] LinkSpeed=9\n"
        fabric = self.checked(text)["fabric"]
        self.assertEqual((fabric["hosts"], fabric["switches"], fabric["links"]), (7, 3, 14))
        job = 'jobs=[{kind: shift, by: 1, size: 1KB, hosts: "%s"}]'
        self.weft("run", "cluster.yaml", "--set", job % "dgx[009-010,014],x7", "--out", "run")
        self.assertEqual(len(self.rows("run/flows.csv")), 4)
        self.assertIn('"dgx013"', self.weft("run", "cluster.yaml", "--set", job % "dgx[012-014]",
                                            exits=(2,)).stderr)
        self.assertIn("file0:5: the switch \"s3\"", self.refusal(text.replace("1-2", "1-3")))

    def test_a_server_of_four_like_nics_gets_four_gpus_and_goes_by_its_name(self):
        def plan(nics):
            return "graph G {\n" + "".join(f'"dgx{s}":"eth{n}" -- "leaf0":"swp{s}{n}"\n'
                                           for s in range(3) for n in range(nics)) + "}\n"

        self.assertEqual(self.checked(plan(2))["fabric"]["hosts"], 3)
        checked = self.checked(plan(4))
        self.assertEqual((checked["fabric"]["hosts"],
                          checked["scenario"]["topology"]["gpus_per_server"]), (12, 4))
        job = "jobs=[{name: a, kind: shift, by: 4, size: 1KB, hosts: 'dgx[0,2]'}]"
        self.assertEqual(self.results("cluster.yaml", "--set", job)["jobs"]["a"]["flows"], 8)
        self.assertIn("four or more like NICs", (self.folder / "cluster.yaml").read_text())

    def test_a_fault_takes_a_servers_name_if_that_is_one_host(self):
        def check(cabling, exits):
            return self.weft("check", self.imported(cabling), "--set",
                             "faults=[{kind: host-slow, host: n1, factor: 0.5}]", exits=exits)

        check(iblinkinfo(), (0,))
        self.assertIn("such as n1/HCA-1",
                      check(iblinkinfo().replace("n0 HCA-1", "n1 HCA-2"), (2,)).stderr)

    def test_a_switchs_configuration_under_its_prompt(self):
        switch = self.checked("cumulus@leaf1:mgmt:~$ nv config show\n- set:\n    qos:\n"
                              "      roce:\n        mode: lossy-multi-tc\n    interface:\n"
                              "      swp1-4:\n        type: swp\ncumulus@leaf1:mgmt:~$ ")
        switch = switch["scenario"]["switch"]
        self.assertEqual([switch["ecn"][key] for key in ("min", "max", "probability")],
                         [163_000, 234_000, 0.05])
        self.assertEqual((switch["trimming"], switch["trim_to"]), (True, 256))


class Tables(ClusterTest):
    def test_sizes_are_read_by_their_headings(self):
        def run(text):
            job = {"name": "a", "kind": "poisson", "load": 0.3, "duration": "200us",
                   "sizes": str(self.write("sizes.csv", text))}
            scenario = {"topology": {"kind": "star", "hosts": 4}, "jobs": [job]}
            return self.results(self.write("in.yaml", json.dumps(scenario)))["jobs"]["a"]["bytes"]

        clean = run("1000 0\n20500 0.25\n300000 1\n")
        for text in ("size_KB,cdf\n1,0\n20.5,0.25\n300,1\n",
                     ",size,cdf\n0,1000,0\n1,20500,0.25\n2,300000,1\n",
                     "cdf,size,\n0,1000,0\n0.25,20500,1\n1,300000,2\n",
                     "size,cdf\n0.0,1000,0\n1.0,20500,0.25\n2.0,300000,1\n",
                     "```\n$ cat sizes\n1000 0\n20500 0.25\n300000 1\n$\n```\n",
                     "Web search\nSize (KB);CDF\n1;0\n20,5;0,25\n300;1\n",
                     "cumulative share\tflow size\n0%\t1000\n25%\t20500\n100%\t300000\n"):
            self.assertEqual(run(text), clean, text)

    def test_telemetry_that_a_spreadsheet_saved_reads_alike(self):
        self.weft("run", self.imported(iblinkinfo()), "--out", "run",
                  "--set", "jobs=[{kind: shift, by: 2, size: 1MB}]")
        clean = self.weft("diagnose", "run", "--json").stdout
        path = self.folder / "run/telemetry/ports.csv"
        lines = path.read_text().replace(",", ";").replace(".", ",").splitlines()
        path.write_text("".join(f"{n or ''};{line}\n" for n, line in enumerate(lines)))
        self.assertEqual(self.weft("diagnose", "run", "--json").stdout, clean)


class Logs(ClusterTest):
    def fabric(self):
        return self.write("rail.yaml", "topology: {kind: rail, servers: 3, gpus_per_server: 2, "
                                       "servers_per_leaf: 3, spines: 2}")

    def test_columns_come_from_the_heading(self):
        for wrong in 0, 3:
            log = self.write("a.log", nccl_log("ab", 40, extra="i_min i_cv%", wrong=wrong))
            self.assertEqual(self.replay(log, "--fabric", self.fabric())["verdict"] == "failed",
                             wrong > 0)

    def test_json_results(self):
        half = {"time": 1677.7, "alg_bw": 40, "bus_bw": 40, "nwrong": None}
        log = self.write("a.json", json.dumps({
            "args": ["build/all_reduce_perf"], "env": ["NCCL_ALGO=Tree", "HOME=/root"],
            "config": {"nthreads": 1, "ngpus": 1,
                       "devices": [{"hostname": name, "device": 0} for name in "ab"]},
            "results": [{"size": 2**26, "out_of_place": half, "in_place": half}]}))
        earlier = "a:1:1 [0] NCCL INFO NCCL_ALGO set by environment to Ring\n" + nccl_log("ab", 40)
        result = self.replay(log, "--baseline", self.write("b.log", earlier))
        self.assertEqual((result["verdict"], result["notes"]),
                         ("healthy", ["NCCL_ALGO is Tree, and in the baseline Ring."]))

    def test_trimmed_ranks_are_restored_or_asked_for(self):
        for listed in [5], [0, 1, 2]:
            log = self.write("a.log", nccl_log("abc", 40, gpus=2, listed=listed))
            run, = self.replay(log, "--fabric", self.fabric())["runs"]
            self.assertEqual((run["ranks"], run["servers"]), (6, 3))
        self.write("a.log", nccl_log("abc", 40, gpus=2, listed=[0, 1]))
        self.assertIn("--hosts", self.weft("replay", log, "--fabric", self.fabric(),
                                           exits=(2,)).stderr)

    def test_copies_that_ran_without_mpi_are_refused(self):
        copies = (nccl_log([name], 300, gpus=2).splitlines(keepends=True) for name in "ab")
        lines = list(itertools.chain(*zip(*copies)))
        for kept in lines, lines[:8]:
            log = self.write("a.log", "".join(kept))
            self.assertIn("without MPI", self.weft("replay", log, "--fabric", self.fabric(),
                                                   exits=(2,)).stderr)

    def test_a_baseline_gives_each_verdict(self):
        monday = self.write("monday.log", nccl_log("ab", 40))
        for log, verdict in ((nccl_log("ab", 38), "healthy"), (nccl_log("cd", 20), "short"),
                             (nccl_log("ab", 48), "faster"), (nccl_log("abc", 40), "inconclusive"),
                             (nccl_log("ab", 40, wrong=1), "failed")):
            self.assertEqual(self.replay(self.write("a.log", log), "--baseline", monday)["verdict"],
                             verdict)
        self.assertIn("--baseline", self.weft("replay", monday, exits=(2,)).stderr)

    def test_pairs_name_the_server_or_the_leaf_that_the_slow_ones_share(self):
        monday = self.write("monday.log", nccl_log(["n0", "n1"], 40))
        conf = self.write("topology.conf", "".join(
            f"SwitchName=leaf{n} Nodes=n[{2 * n}-{2 * n + 1}]\n" for n in range(3)))

        def suspects(is_slow, *flags):
            for a, b in itertools.combinations(range(6), 2):
                self.write(f"pairs/{a}-{b}.log",
                           nccl_log([f"n{a}", f"n{b}"], 20 if is_slow(a, b) else 40))
            return [(part["kind"], *part["names"])
                    for part in self.replay("pairs", "--baseline", monday, *flags)["suspects"]]

        self.assertEqual(suspects(lambda *pair: 3 in pair, "--fabric", conf), [("server", "n3")])
        self.assertEqual(suspects(lambda a, b: (a < 2) != (b < 2), "--fabric", conf),
                         [("leaf", "leaf0")])
        self.assertEqual(suspects(lambda a, b: (a < 2) != (b < 2)), [])
        self.assertEqual(suspects(lambda *_: True), [])

    def test_pairs_are_their_own_baseline_and_a_smaller_test_clears_nothing(self):
        for (a, b), gpus in itertools.product(itertools.combinations(range(5), 2), (1, 8)):
            self.write(f"pairs/{a}-{b}-{gpus}.log", nccl_log(
                [f"n{a}", f"n{b}"], 20 if gpus == 8 and 3 in (a, b) else 40, gpus=gpus))
        self.assertEqual(self.replay("pairs", "--baseline", "pairs")["suspects"],
                         [{"kind": "server", "names": ["n3"], "slow_runs": 4}])


if __name__ == "__main__":
    unittest.main()
