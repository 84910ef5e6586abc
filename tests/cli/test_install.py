"""Installs the build into a scratch prefix, and builds a program and a plug-in against it."""
import json
import subprocess
import unittest

import jsonschema
import yaml

from support import ROOT, WEFT, WeftTest


class Install(WeftTest):
    def sh(self, *command, code=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def test_a_moved_prefix_serves_a_program_and_a_plugin(self):
        self.sh("cmake", "--install", WEFT.parent, "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        weft, examples = prefix / "bin/weft", prefix / "share/doc/weft/examples"
        self.assertEqual((prefix / "share/weft/scenario.schema.json").read_text(),
                         self.weft("schema").stdout)
        self.assertEqual((prefix / "share/bash-completion/completions/weft").read_text(),
                         self.weft("completion", "bash").stdout)

        headers = sorted((prefix / "include/weft").rglob("*.hpp"))
        for header in headers:
            for line in header.read_text().splitlines():
                if line.startswith('#include "'):
                    self.assertIn(prefix / "include/weft" / line.split('"')[1], headers, header)

        self.sh("cmake", "-S", examples / "library", "-B", "user", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.sh("cmake", "--build", "user")
        scenario = examples / "plugins/delay-cap.yaml"
        plugin = f"plugins=[{self.folder}/user/libdelay-cap.so]"
        self.assertEqual(self.sh("user/report", scenario, "page.html", plugin).stdout,
                         self.sh(weft, "run", scenario, "--set", plugin, "--json", "--out", "out")
                         .stdout)
        self.assertEqual((self.folder / "page.html").read_bytes(),
                         (self.folder / "out/report.html").read_bytes())
        self.assertIn("seed", self.sh("user/report", ROOT / "examples/mice.yaml", "page.html",
                                      "sed=2", code=2).stderr)

        settings = yaml.safe_load(scenario.read_text())
        for flags, is_valid in (([], False), (["--plugin", "user/libdelay-cap.so"], True)):
            schema = json.loads(self.sh(weft, "schema", *flags).stdout)
            self.assertEqual(jsonschema.Draft202012Validator(schema).is_valid(settings), is_valid)


if __name__ == "__main__":
    unittest.main()
