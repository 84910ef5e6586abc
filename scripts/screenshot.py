"""Regenerates docs/report.png from a real run: scripts/screenshot.py build/weft"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PICTURE = Path(__file__).resolve().parents[1] / "docs/report.png"
SCENARIO = """\
name: failing-optic
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 8, spines: 8, hosts_per_leaf: 8}
cost: {gpus: 1024, gpu_hour: 3}
jobs:
  - {name: train, kind: allreduce, size: 16MiB, iterations: 6, compute: 4ms}
faults:
  - {kind: ber, link: [leaf2, spine5], from: 1e-7, ber: 1.2e-3, at: 4ms, ramp: 10ms}
"""
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--window-size=1280,940"]


def main(weft: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "scenario.yaml").write_text(SCENARIO)
        subprocess.run([weft, "run", folder / "scenario.yaml", "--out", folder / "run"], check=True)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        subprocess.run(["chromium", *FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}",
                        f"--screenshot={PICTURE}", (folder / "run/report.html").as_uri()],
                       check=True, capture_output=True)
    print(f"wrote {PICTURE}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main(sys.argv[1])
