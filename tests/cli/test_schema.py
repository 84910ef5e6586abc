"""Sets the verdict of `weft schema`, under an outside validator, beside weft's own."""
import json
import subprocess
import unittest

import jsonschema
import yaml

from support import ROOT, WEFT, WeftTest

STAR = "topology: {kind: star, hosts: 4}\n"
GOOD = [
    "switch: {buffer: {size: 64 MB, alpha: 0.5}, ecn: off, routing: adaptive}",
    "switch: {flow_control: {kind: pfc, watchdog: off}, classes: {0: {ecn: {min: 10KB}}}}",
    "switch: {routing: {kind: adaptive, neighbors: true}}",
    "{platform: spectrum-x, switch: {routing: {weighted: false}}}",
    "nic: {cc: {kind: dcqcn, min_rate: 100, rpg_min_dec_fac: 50%}, mtu: 1024, timeout: auto}",
    "nic: {latency: 0, overrides: [{hosts: [0, 1-2], cc: none}]}",
    "until: 1.5\u00b5s",
    "until: 1.5 min",
    "faults: [{kind: link-down, link: [host0, leaf0], at: 2h, for: 1d}]",
    "faults:",
    "faults: [{kind: ber, link: [host0, leaf0], ber: 1e-5, burst: true}]",
    "jobs: [{kind: incast, to: 3, size: 1MiB, cc: {kind: dcqcn, min_rate: 1 Gb/s}}]",
    "variants: {a: {}, b: {nic.cc: none, topology: {hosts: 8}, switch.buffer.alpha: 2}}",
]
BAD = [
    "swich: {}",
    "platform: ethernet",
    "seed: many",
    "until: 5",
    "until: 5MB",
    "until: 5m",
    "verify: perhaps",
    "switch: {buffer: {size: 64M}}",
    "switch: {buffer: {sise: 64MB}}",
    "switch: {routing: fastest}",
    "switch: {routing: {kind: ecmp, gap: 1us}}",
    "switch: {classes: {0: {ecn: {minimum: 1KB}}}}",
    "nic: {cc: {kind: dcqcn, min_rate: 1GBps}}",
    "nic: {overrides: [{cc: none}]}",
    "nic: {overrides: [{hosts: 0, mut: 1024}]}",
    "jobs: {kind: allreduce, size: 1MB}",
    "jobs: [{size: 1MB}]",
    "jobs: [allreduce]",
    "jobs: [{kind: all-gathering, size: 1MB}]",
    "jobs: [{kind: allreduce}]",
    "jobs: [{kind: allreduce, size: 1MB, to: 3}]",
    "jobs: [{kind: allreduce, size: 1MB, priority: 8}]",
    "jobs: [{kind: allreduce, size: 1MB, cc: fast}]",
    "variants: {a: {nick.cc: none}}",
]


class Schema(WeftTest):
    @classmethod
    def setUpClass(cls):
        cls.schema = json.loads(subprocess.check_output([WEFT, "schema"]))
        cls.validator = jsonschema.Draft202012Validator(cls.schema)

    def assert_valid(self, text):
        self.assertEqual([(list(error.path), error.message[:200])
                          for error in self.validator.iter_errors(yaml.safe_load(text))], [])

    def scenario(self, line):
        return "{" + STAR.strip() + ", " + line[1:] if line.startswith("{") else STAR + line

    def test_it_is_a_schema(self):
        jsonschema.Draft202012Validator.check_schema(self.schema)

    def test_examples_and_saved_scenarios_are_valid(self):
        paths = [*ROOT.glob("examples/*.yaml"), *ROOT.glob("tests/format-1/*/scenario.yaml")]
        self.assertGreater(len(paths), 30)
        for path in paths:
            with self.subTest(path):
                self.assert_valid(path.read_text())

    def test_the_defaults_of_every_platform_are_valid(self):
        for platform in self.schema["properties"]["platform"]["enum"]:
            check = ["check", ROOT / "examples/demo.yaml", "--set", f"platform={platform}"]
            with self.subTest(platform):
                self.assert_valid(self.weft(*check).stdout)
                self.validator.validate(json.loads(self.weft(*check, "--json").stdout)["scenario"])

    def test_both_accept(self):
        for text in map(self.scenario, GOOD):
            with self.subTest(text):
                self.weft("check", self.write("good.yaml", text))
                self.assert_valid(text)

    def test_both_refuse(self):
        for text in [*map(self.scenario, BAD), "name: no topology", "topology: star"]:
            with self.subTest(text):
                self.weft("check", self.write("bad.yaml", text), exits=(2,))
                self.assertFalse(self.validator.is_valid(yaml.safe_load(text)))

    def test_keys_have_their_help_and_default(self):
        self.assertEqual(self.schema["properties"]["seed"]["default"], 1)
        size = self.schema["$defs"]["switch.buffer.dynamic"]["properties"]["size"]
        self.assertEqual(size["default"], "160MB")
        self.assertIn(size["description"].split(".")[0], self.weft("reference").stdout)

    def test_a_missing_plugin_is_refused(self):
        self.assertIn("--plugin absent.so: ",
                      self.weft("schema", "--plugin", "absent.so", exits=(2,)).stderr)


if __name__ == "__main__":
    unittest.main()
