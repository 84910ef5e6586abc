"""GPUs, shared NICs, racks, PCIe and switches that reduce or cut through, against arithmetic."""
import json
import random
import unittest

from support import WeftTest

MIB = 1 << 20
ENGINES = "packet", "flow"
PAYLOAD = 4096 / 4122  # of an InfiniBand packet


def rail(servers, gpu="h100", **more):
    return {"kind": "rail", "servers": servers, "gpu": gpu, "spines": servers, **more}


def racks(leaves, spines, hosts, **more):
    return dict(kind="leaf-spine", leaves=leaves, spines=spines, hosts_per_leaf=hosts, **more)


def all_reduce(size, **more):
    return dict(kind="allreduce", size=size, **more)


class Hardware(WeftTest):
    def scenario(self, topology, *jobs, **keys):
        named = [dict(name=f"job{index or ''}", **job) for index, job in enumerate(jobs)]
        return self.write("scenario.yaml", json.dumps(
            {"platform": "infiniband-ar", "topology": topology, "jobs": named, **keys}))

    def job(self, topology, job, **keys):
        return self.results(self.scenario(topology, job, **keys), "--out", "out")["jobs"]["job"]

    def refusal(self, topology, job, **keys):
        return self.weft("check", self.scenario(topology, job, **keys), exits=(2,)).stderr

    def sent_by_hosts(self):
        return [int(row["tx_bytes"]) for row in self.rows("out/ports.csv")
                if row["node"].startswith("host")]

    def test_racks_have_nvlink_as_rails_do(self):
        for engine in ENGINES:
            by_rack, by_rail = (self.job(topology, all_reduce("32MiB"), engine=engine)["time_us"]
                                for topology in (racks(2, 8, 8, gpu="h100"), rail(2)))
            self.assert_between(by_rack / by_rail, 0.98, 1.15)

    def test_gpus_that_share_a_nic_share_its_rate(self):
        topology = rail(3, "a100", nics_per_server=2, link=dict(rate="100Gbps"))
        for engine in ENGINES:
            job = self.job(topology, all_reduce("32MiB", algorithm="ring"), engine=engine)
            self.assert_between(job["busbw_GBps"] / 25, 0.85, PAYLOAD)
            self.assertEqual(len(self.sent_by_hosts()), 6)

    def test_a_rack_needs_no_nic(self):
        self.job(rail(18, "gb200"), all_reduce("8MiB"))
        self.assertEqual(sum(self.sent_by_hosts()), 0)
        self.assertEqual(sum(row["node"].startswith("leaf") and row["peer"] == "spine0"
                             for row in self.rows("out/ports.csv")), 4)
        self.job(rail(2, "gb200", nvlink=dict(domain=4)), all_reduce("8MiB"))
        self.assertTrue(all(self.sent_by_hosts()))

    def test_many_racks_run_as_flows_though_their_packets_are_few(self):
        path = self.scenario(rail(180, "gb200", spines=32, parallel=6), all_reduce("4GiB"))
        self.assertEqual(self.results(path)["engine"]["kind"], "flow")

    def test_pcie_bounds_a_faster_link(self):
        flow = dict(kind="flows", flows=[dict(src=0, dst=1, size=16 * MIB)])
        for engine in ENGINES:
            job = self.job(dict(kind="star", hosts=2, pcie="100Gbps"), flow, engine=engine)
            self.assert_between(16 * MIB / job["time_us"] / 12.5e3, 0.97, 1)

    def test_nvls_moves_each_buffer_once(self):
        """A ring moves 14/8 of the buffer and NVLS 9/8, at a lower share of NVLink's rate."""
        nvls, ring = (self.job(rail(1), all_reduce("4GiB", nccl=dict(nvls=on)))["busbw_GBps"]
                      for on in (True, False))
        self.assert_between(ring, 350, 370)
        self.assert_between(nvls / ring, 1.25, 14 / 9)
        self.assertIn("Hopper", self.refusal(rail(1, "a100"), all_reduce(MIB, algorithm="nvls")))

    def test_an_nvls_tree_on_two_servers_outruns_their_nics_ring(self):
        for engine in ENGINES:
            job = self.job(rail(2), all_reduce("256MiB"), engine=engine)
            self.assertGreater(job["busbw_GBps"], 350)
            self.assertAlmostEqual(sum(self.sent_by_hosts()) * PAYLOAD / (2 * 256 * MIB), 1, 1)

    def test_a_blackwells_tree_is_no_slower_than_a_hoppers(self):
        hopper, blackwell = (self.job(rail(4, gpu), all_reduce("1GiB", algorithm="tree"),
                                      engine="flow")["time_us"] for gpu in ("h100", "b200"))
        self.assertLessEqual(blackwell, hopper)

    def test_pat_takes_a_step_for_each_doubling(self):
        def time(ranks, algorithm):
            return self.job(rail(ranks, gpus_per_server=1),
                            dict(kind="allgather", size=64 * ranks, algorithm=algorithm))["time_us"]

        self.assertAlmostEqual(time(16, "pat") - time(8, "pat"), time(8, "pat") - time(4, "pat"),
                               delta=1)
        self.assertLess(time(32, "pat"), time(32, "ring"))

    def test_sharp_has_each_host_send_its_buffer_once(self):
        for engine in ENGINES:
            job = self.job(racks(2, 2, 4), all_reduce(8 * MIB), switch=dict(sharp=True),
                           engine=engine)
            self.assert_between(job["algbw_GBps"] / 50, 0.85, PAYLOAD)
            for sent in self.sent_by_hosts():
                self.assert_between(sent / (8 * MIB), 1, 1.03)
        self.assertIn("switch.sharp",
                      self.refusal(racks(2, 2, 4), all_reduce(MIB, algorithm="sharp")))

    def test_sharp_sums_truly_over_a_lossy_link(self):
        path = self.scenario(racks(2, 1, 3), all_reduce(MIB), switch=dict(sharp=True), verify=True,
                             faults=[dict(kind="loss", link=["leaf0", "spine0"], probability=0.02)])
        self.assertEqual(self.results(path)["integrity"],
                         dict(checked_bytes=6 * MIB, corrupt_bytes=0))

    def test_cut_through_saves_all_but_the_header_at_each_switch(self):
        flow = dict(kind="flows", flows=[dict(src=0, dst=1, size=4096)])
        topology = racks(2, 1, 1, link=dict(rate="100Gbps"))
        for engine in ENGINES:
            stored, cut = (self.job(topology, flow, switch=dict(cut_through=on),
                                    engine=engine)["time_us"] for on in (False, True))
            self.assert_between((stored - cut) / (3 * 4122 / 12.5e3), 0.95, 1.02)

    def test_every_algorithm_gives_true_results_on_any_number_of_threads(self):
        draw = random.Random(2)
        for _ in range(5):
            servers, nics = draw.randint(2, 5), draw.choice([1, 2, 4])
            firsts = list(range(0, 4 * servers, 4))
            jobs = [all_reduce(0, algorithm="nvls", hosts="0-3"),
                    all_reduce(0, algorithm="nvls-tree"), all_reduce(0, algorithm="sharp"),
                    all_reduce(0, algorithm="ring"), dict(kind="alltoall")]
            for kind in "allgather", "reducescatter":
                jobs += [dict(kind=kind, algorithm="nvls", hosts="4-6"),
                         dict(kind=kind, algorithm="pat", hosts=firsts)]
            jobs = [dict(job, size=draw.choice([23, 5003, 400_001]), iterations=2,
                         qps=draw.randint(1, 2)) for job in jobs]
            path = self.scenario(rail(servers, gpus_per_server=4, nics_per_server=nics,
                                      servers_per_leaf=2), *jobs, verify=True,
                                 switch=dict(sharp=True, cut_through=draw.random() < 0.5))
            results = self.results(path, "--threads", 1)
            self.assertGreater(results["integrity"]["checked_bytes"], 0)
            self.assertEqual(results["integrity"]["corrupt_bytes"], 0, jobs)
            self.assertEqual(results, self.results(path, "--threads", 2))


if __name__ == "__main__":
    unittest.main()
