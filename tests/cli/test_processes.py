"""A run that is split over MPI ranks gives the bytes of a run in one process."""
import os
import subprocess
import unittest

from support import ROOT, WEFT, WeftTest

MIXED = """
platform: spectrum-x
verify: true
topology: {kind: leaf-spine, leaves: 4, spines: 4, hosts_per_leaf: 4, planes: 2,
           overrides: [{link: [host0, p0-leaf0], delay: 5ns}]}
switch: {convergence: 20us}
nic: {timeout: 100us}
drain: {poll: 20us}
probes: [{queue: [p0-leaf3, host15]}, {flow: [14, 15], job: train}]
jobs:
  - {name: train, kind: allreduce, size: 1MiB, iterations: 2, compute: 5us}
  - {name: gather, kind: incast, to: 15, size: 100KB, after: train}
faults:
  - {kind: ber, link: [p0-leaf1, p0-spine2], ber: 1.6e-3, at: 10us}
  - {kind: link-down, link: [p1-leaf3, p1-spine0], at: 30us, for: 20us}
  - {kind: host-slow, host: 12, factor: 0.5}
"""
MANAGED = """
platform: infiniband-sm
topology: {kind: fat-tree, k: 4}
switch: {routing: {rebalance: 20us, reaction: 10us}}
jobs: [{kind: permutation, size: 4MB}]
"""
# Otherwise Open MPI refuses root, and more ranks than cores.
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}


class Processes(WeftTest):
    def launch(self, ranks, *args):
        return subprocess.run(["mpiexec", "-n", str(ranks), WEFT, "run", *map(str, args)],
                              cwd=self.folder, env=os.environ | OPEN_MPI, capture_output=True,
                              text=True, timeout=200)

    def saved(self, name):
        folder = self.folder / name
        return {path.relative_to(folder): path.read_bytes()
                for path in folder.rglob("*") if path.is_file()}

    def test_every_file_is_the_same(self):
        for text in MIXED, MANAGED:
            path = self.write("scenario.yaml", text)
            alone = self.weft("run", path, "--json", "--out", "alone")
            for ranks, threads in (2, 2), (4, 1):
                split = self.launch(ranks, path, "--json", "--out", "split", "--threads", threads)
                self.assertEqual((split.returncode, split.stdout), (0, alone.stdout), split.stderr)
                self.assertTrue(self.saved("split") == self.saved("alone"))

    def test_a_deadlock_across_ranks_is_found(self):
        path = ROOT / "examples/deadlock.yaml"
        split = self.launch(3, path, "--json")
        self.assertEqual(split.returncode, 3)
        self.assertEqual(split.stdout, self.weft("run", path, "--json", exits=(3,)).stdout)

    def test_bad_input_is_named_once(self):
        self.write("taken", "a file")
        for args, cause in ((["missing.yaml"], "cannot read missing.yaml"),
                            ([ROOT / "examples/incast.yaml", "--out", "taken"], "is a file")):
            done = self.launch(2, *args)
            self.assertEqual((done.returncode, done.stderr.count(cause)), (2, 1), done.stderr)

    def under(self, **variables):
        return subprocess.run([WEFT, "run", ROOT / "examples/four-packets.yaml", "--out", "out"],
                              cwd=self.folder, env=os.environ | variables, capture_output=True,
                              text=True, timeout=200)

    def test_a_task_that_cannot_join_the_others_refuses(self):
        for rank in "0", "1":
            for size in {"SLURM_STEP_NUM_TASKS": "2"}, {"SLURM_NTASKS": "2"}, {}:
                done = self.under(PMIX_RANK=rank, SLURM_PROCID=rank, **size)
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertIn("srun", done.stderr)
                self.assertFalse((self.folder / "out").exists())

    def test_a_batch_script_or_a_step_of_one_task_runs_alone(self):
        for step in {}, {"PMIX_RANK": "0", "SLURM_STEP_NUM_TASKS": "1"}:
            done = self.under(SLURM_NTASKS="4", SLURM_PROCID="0", **step)
            self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    unittest.main()
