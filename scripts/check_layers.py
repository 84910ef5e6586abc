"""Checks that the folders under src/ include each other in one direction only."""
import re
import sys
from pathlib import Path

# Each folder may also use whatever the folders that it uses may use.
USES: dict[str, list[str]] = {
    "core": [],
    "engine": ["core"],
    "mpi": ["engine"],
    "topology": ["core"],
    "wire": ["core"],
    "telemetry": ["core"],
    "link": ["wire"],
    "switch": ["link", "topology"],
    "nic": ["link"],
    "workload": ["core"],
    "host": ["nic", "workload"],
    "control": ["topology", "link"],
    "scenario": ["switch", "nic", "workload", "control"],
    "simulation": ["scenario", "host", "engine", "telemetry"],
    "diagnosis": ["telemetry"],
    "analysis": ["simulation", "diagnosis"],
    "frames": ["wire"],
    "live": ["simulation", "frames"],
    "formats": ["scenario", "telemetry", "frames"],
    "report": ["analysis", "formats"],
    "weft": ["report"],
    "cli": ["report", "live"],
}
FILE_ACCESS = re.compile(r"#include <(fstream|filesystem)>")
MAY_TOUCH_FILES = {"formats", "cli"}


def allowed(folder: str) -> set[str]:
    return {folder}.union(*(allowed(used) for used in USES[folder]))


def violations(source: Path) -> list[str]:
    found = []
    for path in sorted(source.rglob("*.[ch]pp")):
        folder = path.relative_to(source).parts[0]
        if folder not in USES:
            found.append(f"{path}: {folder}/ has no place among the layers")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'#include "([^/"]+)/', line)
            if included and included[1] not in allowed(folder):
                found.append(f"{path}:{number}: {folder}/ may not use {included[1]}/")
            if FILE_ACCESS.match(line) and folder not in MAY_TOUCH_FILES:
                found.append(f"{path}:{number}: {folder}/ may not touch files")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
