"""The repository itself: its layers, and the manual's links and index."""
import re
import subprocess
import sys
import unittest

from support import ROOT, WeftTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def links(page):
    """Each link within the repository, as a path and an anchor."""
    for target in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


class Repository(WeftTest):
    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(f"{page.name}: {path.name}#{anchor}"):
                    self.assertTrue(path.exists())
                    self.assertTrue(not anchor or anchor in anchors(path))

    def test_the_readme_lists_every_page(self):
        self.assertEqual(set(PAGES[1:]) - {path for path, _ in links(PAGES[0])}, set())

    def test_every_example_is_listed(self):
        page = (ROOT / "docs/mechanisms.md").read_text()
        listed = re.findall(r"`([\w.-]+)/?`", page.partition("## The examples")[2])
        examples = {path.name for path in (ROOT / "examples").glob("*.yaml")}
        self.assertEqual(examples - set(listed), set())

    def test_the_layer_check_sees_each_kind_of_breach(self):
        (self.folder / "src").mkdir()
        for folder, line, fault in (
                ("diagnosis", '#include "scenario/scenario.hpp"', "may not use scenario/"),
                ("packet/engine", "#include <wire/packet.hpp>", "may not use wire/"),
                ("packet/engine", '#include "../wire/packet.hpp"', "may not use ../"),
                ("runtime", '#include "wire/packet.hpp"', "may not see the packet engine"),
                ("report", '#include "packet/nic/nic.hpp"', "may not see the packet engine"),
                ("report", "#include <fstream>", "may not open files"),
                ("packet/live", 'auto* file = std::fopen(name, "r");', "may not open files"),
                ("cli", "#include <sys/socket.h>", "may not use sockets"),
                ("extra", "", "has no place"),
                ("runtime", '#include "core/units.hpp"\n#include <fmt/format.h>', "")):
            path = self.write(f"src/{folder}/part.cpp", line)
            done = subprocess.run([sys.executable, ROOT / "scripts/check_layers.py", "src"],
                                  cwd=self.folder, capture_output=True, text=True)
            path.unlink()
            self.assertIn(fault, done.stderr)
            self.assertEqual(done.returncode, 1 if fault else 0)


if __name__ == "__main__":
    unittest.main()
