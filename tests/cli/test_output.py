"""Whatever goes wrong, `--out` leaves earlier results whole and the user's files alone."""
import collections
import os
import resource
import shutil
import signal
import subprocess
import unittest

from support import ROOT, WEFT, WeftTest

SAVED = ROOT / "tests/format-1"
SCENARIO = """\
topology: {kind: star, hosts: 3}
jobs: [{name: job, kind: incast, to: 2, size: 20KB}]
"""
RUN = ["run", "s.yaml"]
WRITERS = [[*RUN, "--capture", "leaf0,host2", "--trace", "job"], ["live", "s.yaml"],
           ["compare", "s.yaml", "--seeds", "2"], ["lab", "reordering", "--fabric", "s.yaml"],
           ["tune", "s.yaml", "--budget", "16"], ["import", SAVED / "answers/import/cables.dot"],
           ["replay", SAVED / "answers/replay/nccl.log", "--fabric", "s.yaml"],
           ["diagnose", SAVED / "telemetry"], ["metrics", SAVED / "telemetry", "--start", "0"]]


class Output(WeftTest):
    def setUp(self):
        super().setUp()
        self.write("s.yaml", SCENARIO)

    def call(self, *args, room=None, **streams):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        return subprocess.run([WEFT, *args], cwd=self.folder, text=True, timeout=200,
                              preexec_fn=None if room is None else limit,
                              **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams)

    def refused(self, *args):
        before = self.contents(".")
        message = self.weft(*args, exits=(2,)).stderr
        self.assertTrue(self.contents(".") == before)
        return message


class Failures(Output):
    def test_a_full_disk_changes_nothing(self):
        for command in WRITERS:
            with self.subTest(command[0]):
                out = f"new/{command[0]}"
                self.assertEqual(self.call(*command, "--out", out, room=10).returncode, 2)
                self.assertFalse((self.folder / "new").exists())
                self.weft(*command, "--out", command[0])
                before = self.contents(command[0])
                done = self.call(*command, "--out", command[0],
                                 room=max(map(len, before.values())) // 2)
                self.assertEqual(done.returncode, 2)
                self.assertIn("File too large; the folder is unchanged", done.stderr)
                self.assertTrue(done.stdout or command[0] == "metrics")
                self.assertTrue(self.contents(command[0]) == before)

    def test_a_lost_answer_is_an_error_but_the_files_are_saved(self):
        saving = [[*command, "--out", command[0]] for command in WRITERS[:-1]]
        with open("/dev/full", "w") as full:
            for command in (*saving, WRITERS[-1], ["check", "s.yaml"], [*RUN, "--json"], ["schema"],
                            ["reference"], ["completion", "bash"], ["--help"], ["--version"]):
                done = self.call(*command, stdout=full)
                self.assertEqual(done.returncode, 1, command)
                self.assertIn("cannot write to standard output", done.stderr)
                self.assertTrue("--out" not in command or self.contents(command[0]))
            warned = self.call(*RUN, "--set", "switch.trimming=true", stderr=full)
            self.assertEqual(warned.returncode, 0)

    def test_commands_that_save_at_once_leave_one_runs_files(self):
        sizes = [["--set", f"jobs.job.size={size}"] for size in (1, 2, 3, 4)]
        for process in [subprocess.Popen([WEFT, *RUN, *size, "--out", "out", "--quiet"],
                                         cwd=self.folder, stdout=subprocess.DEVNULL)
                        for size in sizes]:
            process.wait()
        self.weft("run", "out/scenario.yaml", "--out", "again")
        self.assertTrue(self.contents("out") == self.contents("again"))

    def test_a_carried_file_is_replaced_whole_or_not_at_all(self):
        self.write("from", bytes(range(256)) * 100)
        target = self.write("target", "earlier")
        target.chmod(0o600)
        (self.folder / "to").symlink_to("target")
        copy = [*RUN, "--set", "jobs=[{kind: file, src: 0, dst: 1, path: from, to: to}]"]
        before = self.contents(".")
        failed = self.call(*copy, room=1000)
        self.assertEqual(failed.returncode, 2)
        self.assertIn("ideal", failed.stdout)
        self.assertEqual(self.contents("."), before)
        self.weft(*copy)
        self.assertEqual(target.read_bytes(), before["from"])
        self.assertEqual(target.stat().st_mode & 0o777, 0o600)
        self.assertTrue((self.folder / "to").is_symlink())


class Kills(Output):
    """strace kills weft, or fails a call, at each call that changes the file system."""
    CHANGES = "/^(open|creat|write|rename|link|symlink|unlink|mkdir|rmdir|f?chmod)"
    MINE = {"notes.txt": b"a", "telemetry/notes.txt": b"b", "plots/one.svg": b"c"}

    def traced(self, command, *options):
        return subprocess.run(["strace", "-o", "calls", *options, WEFT, *command, "--out", "out"],
                              cwd=self.folder, capture_output=True, text=True, timeout=200)

    def shown(self):
        return {name: data for name, data in self.contents("out").items() if ".weft-" not in name}

    def restore(self, files):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        for name, content in files.items():
            (self.folder / "out" / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(f"out/{name}", content)

    def each_change(self, command, earlier):
        """The files of an undisturbed save, and its calls, numbered as strace does."""
        self.restore(earlier)
        self.assertEqual(self.traced(command, "-e", f"trace={self.CHANGES}").returncode, 0)
        counts, calls = collections.Counter(), []
        for line in (self.folder / "calls").read_text().splitlines():
            name = line.partition("(")[0]
            counts[name] += 1
            changes = name.isidentifier() and "O_RDONLY" not in line and ") = -1 " not in line
            if changes and (calls or '"out' in line):
                calls.append((name, counts[name]))
        return self.contents("out"), calls

    def disturb(self, command, name, number, how):
        return self.traced(command, "-e", f"trace={name}", "-e",
                           f"inject={name}:{how}:when={number}")

    def earlier_files(self, command):
        self.restore(self.MINE)
        self.weft(*command, "--out", "out")
        return self.contents("out")

    def assert_whole_after_any_kill(self, command, earlier, mends_every=5):
        new, calls = self.each_change(command, earlier)
        self.assertNotEqual(new, earlier)
        found = set()
        for index, call in enumerate(calls):
            self.restore(earlier)
            killed = self.disturb(command, *call, "signal=KILL")
            self.assertEqual(killed.returncode, -signal.SIGKILL, call)
            self.assertTrue(self.shown() in (earlier, new), call)
            found.add(self.shown() == new)
            if index % mends_every == 0:
                self.weft(*command, "--out", "out")
                self.assertTrue(self.contents("out") == new, call)
                self.assertFalse(any(map(os.path.islink, self.folder.glob("out/**/*"))), call)
        self.assertIn(False, found)

    def test_a_run_that_adds_replaces_and_removes_files(self):
        earlier = self.earlier_files([*RUN, "--capture", "leaf0,host2"])
        self.assert_whole_after_any_kill(
            [*RUN, "--set", "jobs.job.size=30KB", "--trace", "job"], earlier)

    def test_every_other_command(self):
        for command in WRITERS[2:]:
            with self.subTest(command[0]):
                earlier = {name: data if name in self.MINE else data + b"\n"
                           for name, data in self.earlier_files(command).items()}
                if command[0] == "import":
                    earlier = self.earlier_files([*command, "--set", "seed=2"])
                self.assert_whole_after_any_kill(command, earlier)

    def test_a_new_folder(self):
        self.assert_whole_after_any_kill(WRITERS[2], {})

    def test_what_a_kill_leaves_can_be_read_moved_and_added_to(self):
        earlier = self.earlier_files([*RUN, "--set", "seed=2"])
        renames = [call for call in self.each_change(RUN, earlier)[1] if "rename" in call[0]]
        for call in renames[::3]:
            self.restore(earlier)
            self.disturb(RUN, *call, "signal=KILL")
            shown = self.shown()
            (self.folder / "out").rename(self.folder / "moved")
            self.weft("diagnose", "moved")
            self.weft("metrics", "moved", "--out", "moved")
            (self.folder / "moved").rename(self.folder / "out")
            self.assertTrue(shown.items() < self.shown().items(), call)

    def test_a_call_that_fails_leaves_one_runs_files(self):
        earlier = self.earlier_files([*WRITERS[2], "--set", "jobs.job.size=30KB"])
        new, calls = self.each_change(WRITERS[2], earlier)
        for call in calls:
            if call[0].startswith(("rename", "link", "symlink", "mkdir")):
                self.restore(earlier)
                failed = self.disturb(WRITERS[2], *call, "error=ENOSPC").returncode
                self.assertTrue(self.shown() == (earlier if failed else new), call)

    def test_a_file_system_without_links(self):
        earlier = self.earlier_files([*RUN, "--set", "seed=2", "--trace", "job"])
        new = self.each_change(RUN, earlier)[0]
        self.restore(earlier)
        self.assertEqual(self.traced(RUN, "-e", "inject=/^(sym)?link:error=EPERM").returncode, 0)
        self.assertTrue(self.contents("out") == new)


class Ownership(Output):
    def test_no_file_of_the_users_is_replaced(self):
        self.weft(*WRITERS[0], "--out", "own")
        for name, content in self.contents("own").items():
            with self.subTest(name):
                (self.folder / "out/telemetry").mkdir(parents=True)
                self.write(f"out/{name}", content[:14] + b" and so on")
                self.assertIn(name, self.refused(*WRITERS[0], "--out", "out"))
                shutil.rmtree(self.folder / "out")

    def test_links_pipes_and_folders_are_the_users(self):
        self.weft(*RUN, "--out", "own")
        for make in (lambda path: path.symlink_to(self.folder / "own/results.json"),
                     lambda path: path.symlink_to("nowhere"), os.mkfifo, os.mkdir):
            (self.folder / "out").mkdir()
            make(self.folder / "out/results.json")
            self.assertIn("results.json", self.refused(*RUN, "--out", "out"))
            shutil.rmtree(self.folder / "out")
        (self.folder / "loose").symlink_to("nowhere")
        self.assertIn("leads nowhere", self.refused(*RUN, "--out", "loose"))
        self.assertIn("empty", self.refused(*RUN, "--out", ""))

    def test_only_wefts_stale_files_go(self):
        self.weft(*WRITERS[0], "--set", "jobs=[{name: job, kind: allreduce, size: 4KiB}]", "--set",
                  "probes=[{queue: [leaf0, host2]}]", "--out", "out")
        self.weft("metrics", "out", "--out", "out")
        mine = {"notes.txt": b"a", "telemetry/notes.txt": b"b", "partial/flows.csv": b"c"}
        for name, content in mine.items():
            self.write(f"out/{name}", content)
        self.weft(*RUN, "--out", "out")
        self.weft(*RUN, "--out", "fresh")
        self.assertTrue(self.contents("out") == self.contents("fresh") | mine)
        trace = self.write("out/trace.csv", "src,dst,qp,psn,mine")
        self.weft(*RUN, "--out", "out")
        self.assertTrue(trace.exists())

    def test_commands_do_not_mix_in_one_folder(self):
        self.weft(*RUN, "--out", "out")
        for command in WRITERS[2:-1]:
            self.refused(*command, "--out", "out")

    def test_an_edited_scenario_is_the_users(self):
        for command in WRITERS[5], RUN:
            out = command[0]
            self.weft(*command, "--out", out)
            self.weft(*command, "--out", out)
            saved = self.folder / out / "scenario.yaml"
            edited = saved.read_text() + "until: 1s  # mine\n"
            saved.write_text(edited)
            self.assertIn("edited", self.refused(*command, "--out", out))
        self.assertIn("edited", self.refused("run", saved, "--set", "seed=2", "--out", out))
        self.weft("run", saved, "--out", out)
        self.assertEqual(saved.read_text(), edited)


if __name__ == "__main__":
    unittest.main()
