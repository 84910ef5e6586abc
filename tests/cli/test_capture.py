"""Reads weft's captures with tshark."""
import collections
import struct
import subprocess
import unittest
import zlib

from support import WeftTest

INCAST = """
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 2, parallel: 2}
switch: {buffer: {size: 1MB}}
jobs: [{name: in, kind: incast, hosts: 0-2, to: 3, size: 600001, iterations: 2}]
"""
WRITE_FIRST, WRITE_MIDDLE, WRITE_LAST, ACK, CNP = 6, 7, 8, 17, 129
PREAMBLE_GAP_AND_FCS = 24


def frames_of(path):
    data, at = path.read_bytes(), 24
    while at < len(data):
        length, = struct.unpack_from("=I", data, at + 8)
        yield data[at + 16:at + 16 + length]
        at += 16 + length


def icrc(packet):
    """Of an IP packet without its last four bytes, as RoCEv2 defines it."""
    masked = bytearray(packet)
    udp, changing = (20, [1, 8, 10, 11]) if packet[0] >> 4 == 4 else (40, [1, 2, 3, 7])
    for at in *changing, udp + 6, udp + 7, udp + 12:
        masked[at] = 0xff
    if udp == 40:
        masked[0] |= 0x0f
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


class Capture(WeftTest):
    def capture(self, *args, scenario=INCAST):
        self.file = self.folder / "out/capture.pcap"
        return self.results(self.write("s.yaml", scenario), "--out", "out", *args)

    def dissect(self, *fields):
        """Each frame's fields. None may be malformed, or have a wrong checksum."""
        command = ["tshark", "-r", self.file, "-n", "-T", "fields", "-E", "occurrence=l",
                   "-o", "ip.check_checksum:TRUE", "-o", "udp.check_checksum:TRUE",
                   "-o", "udp.ignore_ipv6_zero_checksum:TRUE"]
        for field in "_ws.expert.message", *fields:
            command += ["-e", field]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = [line.split("\t") for line in lines.splitlines()]
        self.assertEqual({row[0] for row in rows}, {""})
        return [dict(zip(fields, row[1:])) for row in rows]

    def port(self, node, peer):
        row, = (r for r in self.rows("out/ports.csv") if (r["node"], r["peer"]) == (node, peer))
        return row

    def test_roce_frames_agree_with_the_counters(self):
        self.capture("--capture", "leaf1,host3")
        rows = self.dissect("infiniband.bth.opcode", "frame.len", "ip.src", "ip.dsfield.dscp",
                            "ip.dsfield.ecn", "infiniband.bth.psn", "infiniband.reth.dmalen",
                            "frame.time_epoch")
        by_opcode = collections.defaultdict(list)
        for row in rows:
            by_opcode[int(row["infiniband.bth.opcode"])].append(row)
        self.assertEqual(set(by_opcode), {WRITE_FIRST, WRITE_MIDDLE, WRITE_LAST, ACK, CNP})
        self.assertEqual([row["infiniband.reth.dmalen"] for row in by_opcode[WRITE_FIRST]],
                         ["600001"] * 6)
        for opcode, on_wire, dscp in (WRITE_MIDDLE, 4178, "26"), (ACK, 86, "48"), (CNP, 98, "48"):
            self.assertEqual({(int(row["frame.len"]) + PREAMBLE_GAP_AND_FCS, row["ip.dsfield.dscp"])
                              for row in by_opcode[opcode]}, {(on_wire, dscp)})
        data = [row for row in rows if row["ip.src"] != "10.0.0.4"]
        self.assertEqual(len(data), int(self.port("leaf1", "host3")["tx_packets"]))
        self.assertGreaterEqual(sum(row["ip.dsfield.ecn"] == "3" for row in data),
                                int(self.port("leaf1", "host3")["ecn_marks"]))
        self.assertEqual([int(row["infiniband.bth.psn"]) for row in data
                          if row["ip.src"] == "10.0.0.1"], list(range(2 * 147)))
        self.assertEqual(by_opcode[ACK][-1]["infiniband.bth.psn"], str(2 * 147 - 1))
        gap = float(data[11]["frame.time_epoch"]) - float(data[1]["frame.time_epoch"])
        self.assertAlmostEqual(gap * 1e9, 10 * 4178 * 8 / 400, delta=1.01)
        for frame in frames_of(self.file):
            self.assertEqual(frame[-4:], icrc(frame[14:-4]))

    def test_pfc_frames_pause_and_resume_the_jobs_priority(self):
        self.capture("--capture", "host2,leaf1", "--set", "nic.cc=none",
                     "--set", "jobs.in.priority=4", "--set", "switch.buffer.size=300KB")
        times = [row["macc.cbfc.pause_time.c4"]
                 for row in self.dissect("macc.cbfc.enbv", "macc.cbfc.pause_time.c4")
                 if row["macc.cbfc.enbv"] and int(row["macc.cbfc.enbv"], 16) == 1 << 4]
        pauses = int(self.port("leaf1", "host2")["pfc_pauses"])
        self.assertGreater(pauses, 0)
        self.assertEqual(times, ["65535", "0"] * pauses)

    def test_mrc_frames_have_the_sizes_of_its_specification(self):
        results = self.capture("--capture", "leaf1,host3", "--set", "platform=mrc",
                               "--set", "switch.buffer.size=64MB")
        seen = collections.Counter(
            (int(row["infiniband.bth.opcode"]), int(row["frame.len"]) + PREAMBLE_GAP_AND_FCS)
            for row in self.dissect("infiniband.bth.opcode", "frame.len"))
        self.assertLessEqual({(0xc6, 4258), (0xc7, 4258), (0xc7, 162), (0xdc, 178)}, set(seen))
        self.assertEqual(seen[0xdd, 162], results["counters"]["trims"])
        for frame in frames_of(self.file):
            self.assertEqual(frame[-4:], icrc(frame[14 + 40:-4]))
        charged = sum(int(self.port(*ends)["tx_bytes"])
                      for ends in (("leaf1", "host3"), ("host3", "leaf1")))
        self.assertEqual(sum(size * count for (_, size), count in seen.items()),
                         charged + 3 * 2 * 3, "each message is padded by 3 B")

    def test_an_mrc_sack_reports_what_the_capture_shows_to_have_arrived(self):
        self.capture("--capture", "leaf1,host1", scenario="""
            platform: mrc
            nic: {latency: 0}
            topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 1}
            faults: [{kind: loss, link: [leaf0, spine0], one_way: true, probability: 0.05}]
            jobs: [{kind: flows, flows: [{src: 0, dst: 1, size: 2MiB}]}]""")
        udp = 14 + 40 + 40
        order, entropy, most_out_of_order = [], {}, 0
        for frame in frames_of(self.file):
            opcode, psn = frame[udp + 8], int.from_bytes(frame[udp + 17:udp + 20], "big")
            self.assertEqual(frame[udp + 6:udp + 8], bytes(2), "MRC has no UDP checksum")
            if opcode <= 0xca:
                order.append(psn)
                entropy[psn] = frame[udp - 38:udp - 36] + frame[udp:udp + 2]
            if opcode != 0xdc or frame[udp + 21] & 2:
                continue
            trigger, echo, cumulative, offset, bitmap, out_of_order, received = struct.unpack_from(
                "!2xh4s4xI2xhQ2xHI", frame, udp + 20)
            self.assertEqual(cumulative, psn)
            cumulative = (cumulative + 1) % 2**24 - 1
            arrived = set(order[:order.index(cumulative + trigger) + 1])
            self.assertEqual(echo, entropy[cumulative + trigger])
            self.assertEqual(cumulative + 1, min(set(range(513)) - arrived))
            self.assertEqual(bitmap, sum(1 << bit for bit in range(64)
                                         if cumulative + offset + bit in arrived))
            self.assertEqual(out_of_order, len(arrived) - cumulative - 1)
            self.assertEqual(received, -(-len(arrived) * (4096 + 84) // 256))
            most_out_of_order = max(most_out_of_order, out_of_order)
        self.assertGreater(most_out_of_order, 64)

    def test_a_tenants_frames_are_in_vxlan_between_switches(self):
        self.capture("--capture", "leaf0,spine0", "--set", "tenants={red: 0-3}")
        rows = self.dissect("vxlan.vni", "infiniband.bth.opcode", "frame.len")
        self.assertEqual({(row["vxlan.vni"], int(row["frame.len"]) + PREAMBLE_GAP_AND_FCS)
                          for row in rows if row["infiniband.bth.opcode"] == str(WRITE_MIDDLE)},
                         {("1", 4178 + 50)})

    def test_the_payload_is_the_files(self):
        content = bytes(range(251)) * 40
        self.write("data", content)
        self.capture("--capture", "host0,leaf0", scenario="""
            topology: {kind: star, hosts: 2}
            jobs: [{kind: file, src: 0, dst: 1, path: data}]""")
        first, middle, last, _ack = frames_of(self.file)
        self.assertEqual(first[70:-4] + middle[54:-4] + last[54:-4], content)

    def test_it_changes_no_result_and_keeps_the_first_frames(self):
        results = self.capture("--capture", "leaf1,spine0")
        whole = list(frames_of(self.file))
        done = self.weft("run", "s.yaml", "--out", "out", "--capture", "[LEAF1, spine0]",
                         "--capture-frames", 25)
        self.assertIn("with 25 frames", done.stderr)
        self.assertEqual(list(frames_of(self.file)), whole[:25])
        counts = []
        for index in 0, 1:
            self.capture("--capture", f"spine0,leaf1,{index}")
            counts.append(len(list(frames_of(self.file))))
        self.assertEqual(sum(counts), len(whole))
        self.assertEqual(self.capture(), results)
        self.assertFalse(self.file.exists())

    def test_another_programs_capture_is_not_replaced(self):
        theirs = struct.pack("=IHHiIII", 0xa1b23c4d, 2, 4, 0, 0, 262144, 1)
        path = self.write("out/capture.pcap", theirs)
        self.weft("run", self.write("s.yaml", INCAST), "--out", "out", "--capture", "leaf1,host3",
                  exits=(2,))
        self.capture()
        self.assertEqual(path.read_bytes(), theirs)

    def test_refusals(self):
        self.write("s.yaml", INCAST)
        for arguments, words in [
                ("leaf0", "two ends"), ("leaf0,spin0", "spine0"), ("leaf0,leaf1", "no link joins"),
                ("leaf0,spine0,2", "from 0 to 1"),
                ("leaf0,spine0 --capture-frames 1000001", "1,000,000"),
                ("leaf0,spine0 --set platform=infiniband", "InfiniBand"),
                ("leaf0,spine0 --set platform=tcp", "uses tcp")]:
            done = self.weft("run", "s.yaml", "--out", "out", "--capture", *arguments.split(),
                             exits=(2,))
            self.assertIn(words, done.stderr)
        self.assertIn("--out", self.weft("run", "s.yaml", "--capture", "leaf0,spine0",
                                         exits=(2,)).stderr)
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
