"""GOAL, Chakra and SimAI traces, written here byte by byte."""
import gzip
import json
import unittest

from support import WeftTest

COMPUTE, SEND, RECV, COLLECTIVE = 4, 5, 6, 7


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def node(number, kind, after=(), us=0, name="op", inputs="", callers=(), **attributes):
    slots = {str: 29, bool: 27, int: 9}
    return (field(1, number) if number else b"") + b"".join([
        field(2, name), field(3, kind), field(5, b"".join(map(varint, after))), field(7, us),
        field(4, b"".join(map(varint, callers))), field(8, field(1, inputs)),
        *(field(10, field(1, key) + field(slots[type(value)], value))
          for key, value in attributes.items())])


def chakra(*nodes):
    return b"".join(varint(len(part)) + part for part in (field(1, "0.0.4"), *nodes))


def goal(*blocks):
    return f"num_ranks {len(blocks)}\n" + "".join(
        f"rank {rank} {{\n" + block.replace("; ", "\n") + "\n}\n"
        for rank, block in enumerate(blocks))


class TraceTest(WeftTest):
    def scenario(self, path, topology=None, **job):
        return self.write("scenario.yaml", json.dumps(dict(
            platform="spectrum-x", verify=True, topology=topology or dict(kind="star", hosts=8),
            jobs=[dict(name="job", kind="trace", path=str(path), **job)])))

    def job(self, path, *flags, **keys):
        results = self.results(self.scenario(path, **keys), *flags)
        self.assertEqual(results["integrity"]["corrupt_bytes"], 0)
        return results["jobs"]["job"]

    def assert_says(self, path, *parts, exits=(2,), **keys):
        message = self.weft("run", self.scenario(path, **keys), exits=exits).stderr
        for part in parts:
            self.assertIn(part, message)


class Goal(TraceTest):
    def file(self, *blocks):
        return self.write("trace.goal", goal(*blocks))

    def test_computation_alone_ends_and_says_so(self):
        path = self.file("a: calc 5000; b: calc 7000; c: calc 9000 cpu 1")
        job = self.job(path, iterations=2)
        self.assertEqual((job["time_us"], job["ideal_us"], job["bytes"]), (24, 24, 0))
        self.assert_says(path, "no bytes", exits=(0,))

    def test_requires_waits_for_the_end_and_irequires_for_the_start(self):
        for word, time in ("requires", 12), ("irequires", 7):
            path = self.file(f"b {word} a; a: calc 5000; b: calc 7000 cpu 1")
            self.assertEqual(self.job(path)["time_us"], time)

    def test_a_receive_takes_the_message_with_its_tag(self):
        sender = "a: send 8b to 1 tag 1; b: calc 100000; c: send 8b to 1 tag 2; c requires b"
        for first, second, time in (1, 2, 104), (2, 1, 154), (-1, -1, 104):
            path = self.file(sender, f"x: recv 8b from 0 tag {first}; y: calc 50000; y requires x; "
                                     f"z: recv 8b from -1 tag {second}")
            self.assert_between(self.job(path)["time_us"], time - 1, time + 4)

    def test_iterations_keep_their_messages_apart(self):
        path = self.file("a: send 5000b to 1 tag 0; b: send 9b to 0 tag 0; c: recv 9b from 0 tag 0",
                         "a: recv 5000b from 0 tag 0; b: calc 50000; b requires a")
        job = self.job(path, iterations=4, qps=2)
        self.assertEqual(job["bytes"], 20_000)
        self.assert_between(job["time_us"], 203, 205)

    def test_a_trace_that_cannot_finish_names_who_waits_for_what(self):
        self.assert_says(self.file("w: recv 8b from 1 tag 0", "l7: recv 8b from 2 tag 5",
                                   "s: send 8b to 1 tag 4"),
                         "trace.goal:6:", "rank 1 waits at l7 to recv from rank 2 with tag 5")
        crossed = "r: recv 8b from {0} tag 0; s: send 8b to {0} tag 0; s requires r"
        self.assert_says(self.file(crossed.format(1), crossed.format(0)),
                         "rank 0 waits at r", "while rank 1 waits at r")
        self.assert_says(self.file("z: calc 1; a: calc 1; z requires a; a requires a"),
                         "rank 0, a waits for itself")

    def test_mistakes_are_refused_at_their_line(self):
        for line, part in [("a: send 8b to 2 tag 0", "0 to 1"), ("a: sned 8b to 1", "no operation"),
                           ("a requires b", "no operation called"), ("a: calc -1", "out of range"),
                           ("a: send 8kb to 1", "size in bytes"), ("a: calc 1 2", "too many")]:
            self.assert_says(self.file(line, ""), "trace.goal:3:", part)
        self.assert_says(self.write("cut.goal", goal("a: calc 1")[:-2]), "cut short")
        self.assert_says(self.file(*["a: calc 1"] * 9), "9 ranks")
        self.assert_says(self.file("a: calc 1"), "has none", channels=2)

    def test_spelling_and_comments_change_nothing(self):
        clean = self.job(self.file("a: send 800b to 1 tag 3", "b: recv 800b from 0 tag 3"))
        typed = ("\ufeff// mine\r\nNUM_RANKS 2\r\n/* two\r\nlines */ rank 1{b:recv 800 from 0 "
                 "tag 3}\r\n\r\nRank 0\r\n{\r\n\tSend 800B To 1 tag 3 nic 0 # done\r\n}")
        self.assertEqual(self.job(self.write("typed.txt", typed)), clean)

    def test_schedule(self):
        healthy, slow = (results["jobs"]["workers"]["time_us"] for results in self.runs())
        self.assert_between(healthy, 160 + 310, 160 + 310 + 25)
        self.assertGreaterEqual(slow, healthy + 300)


class Chakra(TraceTest):
    def files(self, *ranks, pack=bytes, suffix=""):
        for rank, nodes in enumerate(ranks):
            path = self.write(f"trace{suffix}/step.{rank}.et{suffix}", pack(chakra(*nodes)))
        return path.parent

    def test_every_collective_sends_its_bytes_and_gives_the_true_result(self):
        size = 60_000
        volumes = [6, 3, 12, 3, 3 / 4, 3, 3, 3, 3]
        for topology in None, dict(kind="rail", servers=2, gpus_per_server=2, spines=1):
            for kind, volume in enumerate(volumes):
                call = node(0, COLLECTIVE, comm_type=kind, comm_size=size, comm_src=2, comm_dst=1)
                job = self.job(self.files(*[[call]] * 4), topology=topology)
                self.assertEqual(job["bytes"], volume * size, kind)

    def test_a_folder_one_file_and_gzip_are_the_same(self):
        ranks = [[node(0, COMPUTE, us=40), node(1, SEND, [0, 99], comm_dst=1, comm_size=5000,
                                                comm_type=5)],
                 [node(7, COMPUTE, [3], us=20), node(3, RECV, comm_src=0, comm_size=5000),
                  node(8, COLLECTIVE, us=10, is_cpu_op=True)]]
        job = self.job(self.files(*ranks))
        self.assert_between(job["time_us"], 63, 65)
        self.assertEqual(self.job(self.files(*ranks) / "step.1.et"), job)
        self.assertEqual(self.job(self.files(*ranks, pack=gzip.compress, suffix=".gz")), job)
        self.assert_says(self.files(*ranks), "no size", "not in the trace", exits=(0,))

    def test_a_streams_kernels_run_in_turn(self):
        def step(stream):
            return self.files(*[[node(1, COMPUTE, us=200, stream=7),
                                 node(2, COLLECTIVE, comm_type=0, comm_size=10**7,
                                      stream=stream)]] * 2)

        self.assertAlmostEqual(self.job(step(7))["time_us"] - self.job(step(20))["time_us"], 200,
                               delta=1)
        self.assert_says(step(20), "lost the waits", exits=(0,))

    def test_only_data_edges_order_nodes(self):
        nodes = [node(1, COMPUTE, us=20, callers=[2]), node(2, COMPUTE, [1], 10, is_cpu_op=True)]
        self.assertEqual(self.job(self.files(nodes))["time_us"], 30)

    def test_a_pipelines_peers_are_those_of_its_operators_within_their_group(self):
        def stage(name, kind):
            return [node(1, 1, name="## process_group:init ##",
                         inputs='[{"pg_name": "5", "ranks": [0, 2]}]'),
                    node(2, COMPUTE, name=name, is_cpu_op=True),
                    node(3, kind, [2], callers=[2], comm_size=5000, pg_name="5", stream=7)]

        self.job(self.files(stage("nccl:send 0->1", SEND), [node(1, COMPUTE, us=1)],
                            stage("nccl:recv 1<-0", RECV)), "--out", "out")
        self.assertEqual([(row["src"], row["dst"]) for row in self.rows("out/flows.csv")],
                         [("0", "2")])

    def test_operations_without_a_time_run_at_the_gpus_peak(self):
        trace = self.files([node(1, COMPUTE, num_ops=989 * 10**9)])
        self.assertAlmostEqual(self.job(trace)["time_us"], 1000, delta=1)
        slower = self.job(trace, topology=dict(kind="star", hosts=8, gpu="a100"))
        self.assertAlmostEqual(slower["time_us"], 1000 * 989 / 312, delta=5)
        self.assert_says(trace, "peak rate", exits=(0,))

    def test_groups_are_the_ranks_that_name_them(self):
        ranks = [[node(1, COLLECTIVE, comm_type=0, comm_size=1000, pg_name=str(rank % 2))]
                 for rank in range(4)]
        self.job(self.files(*ranks), "--out", "out")
        self.assertEqual([row["dst"] for row in self.rows("out/flows.csv")],
                         ["2", "3", "0", "1"])

    def test_a_rank_that_never_joins_is_named(self):
        groups = node(0, 1, name="## process_group:init ##",
                      inputs="""['[{"pg_name": "dp", "ranks": [0, 1, 2]}]']""")
        call = node(1, COLLECTIVE, name="grads", comm_type=2, comm_size=8, pg_name="dp")
        self.assert_says(self.files([groups, call], [groups], [groups, call]),
                         "rank 1 never joins", 'group "dp"', "AllGather", "grads")

    def test_a_missing_last_rank_is_noticed_by_the_size_of_the_world(self):
        world = node(0, 1, name="## process_group:init ##",
                     inputs="""['[{"pg_name": "0", "ranks": [], "group_size": 3}]']""")
        call = node(1, COLLECTIVE, comm_type=0, comm_size=8, pg_name="0")
        folder = self.files(*[[world, call]] * 3)
        self.assertNotIn("recorded on", self.weft("run", self.scenario(folder)).stderr)
        (folder / "step.2.et").unlink()
        self.assert_says(folder, "recorded on 3 ranks, but only 2", exits=(0,))

    def test_crossed_collectives_are_named(self):
        def calls(*names):
            return [node(index + 1, COLLECTIVE, [index], comm_type=0, comm_size=8, pg_name=name)
                    for index, name in enumerate(names)]
        self.assert_says(self.files(calls("a", "b"), calls("b", "a")), "rank 0 waits at node 1",
                         'for rank 1 to join the AllReduce of group "a"')

    def test_missing_and_damaged_files_are_named(self):
        folder = self.files(*[[node(1, COMPUTE, us=5), node(2, COMPUTE, us=5)]] * 3)
        whole = (folder / "step.1.et").read_bytes()
        for damaged in whole[:-3], gzip.compress(whole)[:-12]:
            (folder / "step.1.et").write_bytes(damaged)
            self.assert_says(folder, "step.1.et", "cut short")
        (folder / "step.1.et").unlink()
        self.assert_says(folder, "rank 1 has no file")


class Simai(TraceTest):
    def file(self, keys, *rows, count=None):
        return self.write("model.txt", "\n".join([
            f"HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: {keys}",
            str(count or len(rows)), *(f"layer\t-1 {row}" for row in rows)]))

    def test_each_slot_and_suffix_has_its_group(self):
        for row, peer in [("1 ALLREDUCE 800 1 NONE 0 1 NONE 0 1", "1"),
                          ("1 NONE 0 1 NONE 0 1 ALLREDUCE 800 1", "2"),
                          ("1 NONE 0 1 ALLTOALL_EP 800 1 NONE 0 1", "2"),
                          ("1 NONE 0 1 NONE 0 1 ALLGATHER_DP_EP 800 1", "4")]:
            self.job(self.file("2 ep: 2 pp: 1 all_gpus: 8", row), "--out", "out")
            self.assertEqual([flow["dst"] for flow in self.rows("out/flows.csv")
                              if flow["src"] == "0"], [peer], row)

    def test_only_weight_gradients_overlap(self):
        first = "0 NONE 0 500000 NONE 0 0 NONE 0 0"
        hidden = self.job(self.file("2", first, "0 NONE 0 0 NONE 0 0 ALLREDUCE 400000 0"))
        exposed = self.job(self.file("2", first, "0 NONE 0 0 ALLREDUCE 400000 0 NONE 0 0"))
        self.assertEqual(hidden["time_us"], 500)
        self.assertGreater(exposed["time_us"], 508)

    def test_thousands_of_ranks_share_one_graph(self):
        path = self.file("8 ep: 8 pp: 4 all_gpus: 8192 pp_comm 1024",
                         *["9 ALLGATHER 64 9 ALLTOALL_EP 64 9 ALLREDUCE 64 9"] * 20_000)
        topology = dict(kind="rail", servers=1024, servers_per_leaf=32, spines=2)
        done = self.weft("check", self.scenario(path, topology), "--json")
        self.assertEqual(json.loads(done.stdout)["fabric"]["hosts"], 8192)
        self.assertIn("pp_comm is ignored", done.stderr)

    def test_mistakes_are_refused_at_their_line(self):
        row = "1 ALLREDUCE 8 1 NONE 0 1 NONE 0 1"
        self.assert_says(self.file("2", row, count=2), "model.txt:2:", "promises 2 rows")
        self.assert_says(self.file("2", row.replace("ALL", "AL")), "model.txt:3:", "ALREDUCE")
        self.assert_says(self.file("3 all_gpus: 8", row), "model.txt:1:", "multiple of 3")


if __name__ == "__main__":
    unittest.main()
