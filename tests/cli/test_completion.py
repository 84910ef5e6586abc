"""Presses Tab in real shells."""
import os
import pty
import re
import select
import subprocess
import unittest

from support import WeftTest

# What is typed before Tab, and the line after it.
CASES = {
    "diag": "diagnose ",
    "--vers": "--version ",
    "run --thr": "run --threads ",
    "run fabr": "run fabric.yaml ",
    "run --quiet fabr": "run --quiet fabric.yaml ",
    "run fabric.yaml --out fa": "run fabric.yaml --out fast/",
    "run --trace fabr": "run --trace fabr",
    "run fabric.yaml --set switch.conv": "run fabric.yaml --set switch.convergence=",
    "compare --vary platform=mr": "compare --vary platform=mrc ",
    "check --set nic.cc=time": "check --set nic.cc=timely ",
    "lab incast micro": "lab incast microbursts ",
    "lab --fabric fabr": "lab --fabric fabric.yaml ",
    "completion z": "completion zsh ",
}


class Completion(WeftTest):
    def setUp(self):
        super().setUp()
        self.write("fabric.yaml", "")
        (self.folder / "fast").mkdir()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "xterm"}

    def script(self, shell, name):
        return self.write(name, self.weft("completion", shell).stdout)

    def press_tab(self, shell, start):
        """Each line ends in a dot after the Tab, which shows whether a space was added."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = subprocess.Popen(shell, stdin=theirs, stdout=theirs, stderr=theirs,
                                   cwd=self.folder, env=self.environment, start_new_session=True)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(theirs)

        def enter(line):
            os.write(ours, line.encode() + b"\n")
            seen = ""
            while not (found := re.search(r"<<(.*)\.>>", seen)):
                self.assertTrue(select.select([ours], [], [], 60)[0], seen)
                seen += os.read(ours, 4096).decode(errors="replace")
            return found[1]

        enter(start + "; weft() { echo '<'\"<$*>\"'>'; }; weft .")
        self.assertEqual({typed: enter(f"weft {typed}\t.") for typed in CASES}, CASES)

    def test_bash(self):
        self.script("bash", "weft.bash")
        self.press_tab(["bash", "--norc", "--noprofile", "-i"], "source weft.bash")

    def test_zsh_from_its_search_path(self):
        self.script("zsh", "site/_weft")
        self.press_tab(["zsh", "-f", "-i"],
                       "fpath=(~/site $fpath); autoload compinit; compinit -u -D")

    def test_zsh_sourced(self):
        self.script("zsh", "weft.zsh")
        self.press_tab(["zsh", "-f", "-i"], "autoload compinit; compinit -u -D; source ./weft.zsh")

    def fish_offers(self, lines):
        script = self.script("fish", "weft.fish")
        asks = "".join(f"; complete -C 'weft {line}'; echo ===" for line in lines)
        output = subprocess.check_output(["fish", "--no-config", "-c", f"source {script}{asks}"],
                                         cwd=self.folder, env=self.environment, text=True)
        return [[line.split("\t")[0] for line in part.splitlines()]
                for part in output.split("===\n")[:-1]]

    def test_fish(self):
        for (typed, completed), offers in zip(CASES.items(), self.fish_offers(CASES), strict=True):
            with self.subTest(typed):
                self.assertEqual(offers[:1], [] if typed == completed else completed.split()[-1:])

    def test_every_command_and_flag_of_the_help_is_offered(self):
        commands = re.findall(r"^  (\w+)", self.weft("--help").stdout, re.MULTILINE)
        offered, *flags = self.fish_offers(["", *(f"{command} --" for command in commands)])
        self.assertCountEqual(offered, commands)
        for command, offers in zip(commands, flags, strict=True):
            shown = re.findall(r"^  (?:-\w,)?(--[\w-]+)", self.weft(command, "--help").stdout,
                               re.MULTILINE)
            self.assertCountEqual(offers, shown)

    def test_another_shell_is_refused(self):
        self.assertIn("bash", self.weft("completion", "csh", exits=(2,)).stderr)


if __name__ == "__main__":
    unittest.main()
