"""Input past a limit is refused with its place, in little memory and little time."""
import json
import resource
import subprocess
import unittest

from support import WEFT, WeftTest

STAR = "topology: {kind: star, hosts: 4}\n"
WIDE = "topology: {kind: leaf-spine, leaves: 1000, spines: 2, hosts_per_leaf: 100}\n"
FLOW = "jobs: [{kind: incast, hosts: 0, to: 1, size: 1}]\n"


def job(keys, fabric=STAR):
    return f"{fabric}jobs: [{{{keys}}}]\n"


def bomb(item):
    return "a0: &a0 {x: y}\n" + "".join(f"a{i}: &a{i} {item.replace('@', f'*a{i - 1}')}\n"
                                        for i in range(1, 30))


PAST = {
    "aliases expanded": [bomb("[@, @, @, @]"), bomb("{<<: @, b: @, c: @, d: @}")],
    "inside what it names": ["a: &a [*a]"],
    "nested": ["jobs: " + "[" * 100_000, "jobs: " + "{a: " * 100_000, "- " * 100_000],
    "hosts are past": ["topology: {kind: leaf-spine, leaves: 9999, spines: 1, hosts_per_leaf: 999}",
                       "topology: {kind: custom, links: [[host99999999999, a]]}"],
    "links are past": ["topology: {kind: leaf-spine, leaves: 999, spines: 9999, hosts_per_leaf: 1}",
                       "topology: {kind: fat-tree, k: 100, planes: 6}"],
    "routes are past": ["topology: {kind: leaf-spine, leaves: 60000, spines: 1, hosts_per_leaf: 1}",
                        "platform: infiniband\ntopology: {kind: fat-tree, k: 80}"],
    "there is no": [job("kind: allreduce, size: 1MB, hosts: 0-99999999999")],
    "past the limit of 150,000,000": [job("kind: alltoall, size: 1GB", WIDE)],
    "past the limit of 10,000,000": [
        job("kind: permutation, size: 1, qps: 128", WIDE),
        job("kind: shift, by: 1, size: 1, iterations: 1e7"),
        job("kind: poisson, load: 1, duration: 1s, size: 1")],
    "out of range|too large": [
        job("kind: allreduce, size: 11TB"), job("kind: allreduce, size: 18446744073709551617"),
        job("kind: allreduce, size: 1MB, start: 9223372.036854775808s"),
        job("kind: allreduce, size: 1MB, iterations: 4294967297"), STAR + FLOW + "until: 1e300s",
        "topology: {kind: star, hosts: 2, link: {rate: 1e30bps}}"],
    "30 days": [job("kind: allreduce, size: 1MB, compute: 86400s, iterations: 1e7")],
    "real bytes": [job("kind: allreduce, size: 900GB") + "verify: true"],
    "a run needs about .* GB of memory": [
        job("kind: alltoall, size: 1GB, hosts: 0-2999", WIDE) + "engine: packet"],
}


class Limits(WeftTest):
    def confined(self, *args, exits=2):
        def confine():
            resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        done = subprocess.run([WEFT, *args], cwd=self.folder, capture_output=True, text=True,
                              preexec_fn=confine)
        self.assertEqual(done.returncode, exits, done.stderr)
        return done

    def test_scenarios(self):
        for message, texts in PAST.items():
            for text in texts:
                with self.subTest(text[-90:]):
                    self.write("s.yaml", text)
                    self.assertRegex(self.confined("run", "s.yaml").stderr,
                                     rf"^s\.yaml:\d+: .*({message})")

    def test_files(self):
        with open(self.folder / "huge", "w") as file:
            file.truncate(2**40)
        self.write("s.yaml", job("kind: trace, path: s.yaml"))
        for args in (["run", "huge"], ["import", "huge"], ["run", "/dev/zero"], ["run", "s.yaml"],
                     ["run", "s.yaml", "--set", "jobs.0.path=huge"]):
            self.confined(*args)

    def test_grids(self):
        self.write("s.yaml", STAR + FLOW)
        values = ",".join(map(str, range(100, 1100)))
        grid = [f"--vary={key}={values}" for key in ("seed", "nic.mtu", "nic.ack_every",
                                                     "nic.retries", "topology.hosts")]
        for flags in grid, [grid[0], "--seeds=11"]:
            self.assertIn("limit", self.confined("compare", "s.yaml", *flags).stderr)

    def test_the_largest_fat_tree_is_checked_without_its_routes(self):
        self.write("s.yaml", "topology: {kind: fat-tree, k: 160}\n" + FLOW)
        done = self.confined("check", "s.yaml", "--json", exits=0)
        self.assertEqual(json.loads(done.stdout)["fabric"]["hosts"], 160**3 // 4)
        self.assertRegex(done.stderr, "warning: a run needs about")


if __name__ == "__main__":
    unittest.main()
