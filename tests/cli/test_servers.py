"""The rail topology, NVLink and NCCL's collectives, against arithmetic."""
import json
import random
import unittest

from support import WeftTest

MIB = 1 << 20
NVLINK = 370e3  # bytes a microsecond


def rail(servers, gpus, spines=2, **more):
    return dict(kind="rail", servers=servers, gpus_per_server=gpus, spines=spines, **more)


class Servers(WeftTest):
    def scenario(self, topology, *jobs, **keys):
        named = [dict(name=f"job{index or ''}", **job) for index, job in enumerate(jobs)]
        return self.write("scenario.yaml", json.dumps(
            {"platform": "infiniband-ar", "topology": topology, "jobs": named, **keys}))

    def job(self, topology, **job):
        return self.results(self.scenario(topology, job), "--out", "out")["jobs"]["job"]

    def connections(self):
        return [(int(row["src"]), int(row["dst"]), int(row["bytes"]))
                for row in self.rows("out/flows.csv")]

    def sent_by(self, prefix):
        return [int(row["tx_bytes"]) for row in self.rows("out/ports.csv")
                if row["node"].startswith(prefix)]

    def test_nic_k_of_each_server_is_on_rail_k(self):
        self.job(rail(3, 2, servers_per_leaf=2, pods=2, cores=2), kind="shift", by=2, size=1)
        peers = {row["node"]: row["peer"] for row in self.rows("out/ports.csv")}
        self.assertEqual([peers[f"host{host}"] for host in range(6)],
                         ["leaf0", "leaf1", "leaf0", "leaf1", "leaf2", "leaf3"])

    def test_nvlink_takes_its_rate_and_delay_at_both_ends(self):
        one = self.job(rail(1, 4), kind="flows", flows=[dict(src=0, dst=1, size=3_700_000)])
        self.assertAlmostEqual(one["time_us"], 10 + 2 * 0.6, 4)
        three = self.job(rail(1, 4), kind="incast", to=0, size=3_700_000)
        self.assertAlmostEqual(three["time_us"], 30 + 2 * 0.6, 4)
        self.assertAlmostEqual(three["ideal_us"], three["time_us"], 4)
        self.assertEqual(sum(self.sent_by("host")), 0)

    def test_each_protocol_pays_its_latencies(self):
        for protocol, base, hop in ("ll", 6.6, 0.6), ("ll128", 14, 1.9), ("simple", 8.4, 3.4):
            job = self.job(rail(1, 8), kind="allreduce", size=8, algorithm="ring",
                           nccl=dict(protocol=protocol))
            self.assertAlmostEqual(job["time_us"], base + 14 * hop + 0.6, 1, protocol)

    def test_flags_take_their_share_of_the_wire(self):
        for protocol, share in ("ll", 1 / 2), ("ll128", 120 / 128), ("simple", 1):
            job = self.job(rail(2, 1), kind="allreduce", size=4 * MIB, nccl=dict(protocol=protocol))
            self.assertEqual(job["bytes"], 8 * MIB)
            self.assertAlmostEqual(job["bytes"] / sum(self.sent_by("host")), share, delta=0.012)

    def test_a_ring_in_one_server_runs_at_the_rate_of_nvlink(self):
        job = self.job(rail(1, 8), kind="allreduce", size="8GiB", algorithm="ring")
        self.assert_between(job["busbw_GBps"], 0.97 * NVLINK / 1e3, NVLINK / 1e3)

    def test_rings_use_every_nic_and_keep_to_their_rails(self):
        job = self.job(rail(3, 4), kind="allreduce", size=24 * MIB, hosts="0-11/4,1-3,5-7,9-11",
                       algorithm="ring", nccl=dict(protocol="simple"))
        self.assertEqual(job["bytes"], 2 * 11 * 24 * MIB)
        across = [flow for flow in self.connections() if flow[0] // 4 != flow[1] // 4]
        self.assertEqual(sorted(across), [(host, (host + 4) % 12, 2 * 11 * 24 * MIB // 12 // 8)
                                          for host in range(12) for _ in range(2)])
        self.assertEqual(sum(self.sent_by("spine")), 0)

    def test_a_large_ring_reaches_the_stated_share_of_its_nics(self):
        for efficiency in 0.95, 0.5:
            job = self.job(rail(2, 2), kind="allreduce", size="512MiB", algorithm="ring",
                           nccl=dict(efficiency=efficiency))
            self.assert_between(job["busbw_GBps"] / 100 / efficiency, 0.96, 1.01)

    def test_the_trees_are_nccls(self):
        self.job(rail(6, 1), kind="allreduce", algorithm="tree", size="1MiB")
        first = {(4, 0), (2, 4), (1, 2), (3, 2), (5, 4)}
        edges = list(first) + [(5 - child, 5 - parent) for child, parent in first]
        self.assertEqual(sorted(flow[:2] for flow in self.connections()),
                         sorted(edges + [edge[::-1] for edge in edges]))

    def test_auto_takes_the_tree_for_small_sizes_and_the_ring_for_large(self):
        for size, chosen in ("1KiB", "tree"), ("32MiB", "ring"):
            auto, named = (self.job(rail(8, 1), kind="allreduce", size=size, algorithm=algorithm)
                           for algorithm in ("auto", chosen))
            self.assertEqual(auto, named)

    def test_ll_and_ll128_rings_take_nccls_latency_plus_size_over_bandwidth(self):
        size = 24 * MIB
        a100 = dict(nvlink=dict(rate="1920Gbps"), link=dict(rate="200Gbps"))
        launch, proxy = 6.5, 3 * 2  # fitted, on top of NCCL's own figures
        ll128 = launch + 14 + 20 * 1.9 + 3 * (4 + proxy)
        for protocol, keys, latency, gbytes in (("ll", {}, launch + 6.6 + 20 * 0.6 + 3 * 2.7, 20.4),
                                                ("ll128", {}, ll128, 8 * 36.7),
                                                ("ll128", a100, ll128, 8 * 20)):
            job = self.job(rail(3, 8, **keys), kind="allgather", size=size,
                           nccl=dict(protocol=protocol))
            estimate = latency + size * 23 / 24 / gbytes / 1e3
            self.assert_between(job["time_us"] / estimate, 0.93, 1.1)

    def test_a_tree_keeps_to_what_its_channels_move(self):
        job = self.job(rail(2, 2, link=dict(rate="200Gbps"), nvlink=dict(rate="1920Gbps")),
                       kind="allreduce", size="256MiB", algorithm="tree",
                       nccl=dict(protocol="simple"))
        self.assert_between(job["algbw_GBps"] / (2 * 23.6 / 2), 0.97, 1.01)
        self.assert_between(job["time_us"] / job["ideal_us"], 1, 1.03)

    def test_a_peer_gets_fewer_channels_of_14_gbytes_in_a_larger_communicator(self):
        for servers, channels, gbytes in (4, 4, 46), (8, 2, 28), (10, 1, 14):
            job = self.job(rail(servers, 8), kind="sendrecv", size="32MiB")
            self.assertEqual([flow[:2] for flow in self.connections()].count((0, 8)), channels)
            self.assert_between(job["busbw_GBps"] / gbytes, 0.9, 1)

    def test_sendrecv_without_servers_is_a_shift(self):
        star = dict(kind="star", hosts=3)
        self.assertEqual(self.job(star, kind="sendrecv", size=MIB)["time_us"],
                         self.job(star, kind="shift", by=1, size=MIB)["time_us"])

    def test_a_connection_has_eight_steps_in_flight(self):
        far = rail(2, 1, link=dict(delay="250us"))
        job = self.job(far, kind="broadcast", size="16MiB", channels=1, transport="go-back-n",
                       nccl=dict(protocol="simple"))
        self.assertGreater(job["time_us"], 16 / 4 * 1000)

    def test_queue_pairs_take_turns_unless_messages_are_split(self):
        for split, rows in (False, 8), (True, 2):
            self.job(rail(2, 1), kind="allreduce", size="8MiB", channels=1, qps=4,
                     nccl=dict(split_qps=split, protocol="simple"))
            self.assertEqual([flow[2] for flow in self.connections()], [16 * MIB // rows] * rows)

    def test_pxn_needs_no_spine(self):
        job = self.job(rail(2, 4, spines=0), kind="alltoall", size=MIB)
        self.assertEqual(job["bytes"], 7 * MIB)
        path = self.scenario(rail(2, 4, spines=0),
                             dict(kind="alltoall", size=MIB, nccl=dict(pxn=False)))
        self.assertIn("no route", self.weft("run", path, exits=(2,)).stderr)

    def test_nccl_is_refused_without_servers(self):
        path = self.scenario(dict(kind="star", hosts=2),
                             dict(kind="allreduce", size=8, nccl=dict(pxn=False)))
        self.assertIn("share servers", self.weft("run", path, exits=(2,)).stderr)

    def test_any_shape_gives_true_results_on_any_number_of_threads(self):
        draw = random.Random(1)
        kinds = [dict(kind="allreduce", algorithm=name)
                 for name in ("ring", "tree", "halving-doubling")]
        kinds += [dict(kind=name) for name in ("allgather", "reducescatter", "alltoall",
                                               "broadcast", "sendrecv")]
        for _ in range(6):
            servers, gpus = draw.randint(2, 5), draw.randint(1, 4)
            hosts = range(servers * gpus)
            jobs = [dict(kind, hosts=draw.sample(hosts, draw.randint(2, len(hosts))), iterations=2,
                         size=draw.choice([23, 5003, 150_001]), qps=draw.randint(1, 3),
                         channels=draw.choice(["auto", 3]),
                         nccl=dict(protocol=draw.choice(["auto", "ll", "ll128", "simple"]),
                                   pxn=draw.random() < 0.7, split_qps=draw.random() < 0.5))
                    for kind in kinds]
            path = self.scenario(rail(servers, gpus, servers_per_leaf=2, planes=draw.randint(1, 2)),
                                 *jobs, dict(kind="permutation", size=9001), verify=True,
                                 platform=draw.choice(["spectrum-x", "mrc", "roce-ecmp"]))
            results = self.results(path, "--threads", 1)
            self.assertGreater(results["integrity"]["checked_bytes"], 0)
            self.assertEqual(results["integrity"]["corrupt_bytes"], 0, jobs)
            self.assertEqual(results, self.results(path, "--threads", 2))

    def test_rail(self):
        pxn, direct = (results["jobs"]["experts"] for results in self.runs())
        self.assertLess(pxn["time_us"], 1.4 * pxn["ideal_us"])
        self.assertGreater(direct["time_us"], 2.5 * pxn["time_us"])


if __name__ == "__main__":
    unittest.main()
