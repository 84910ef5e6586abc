"""Checks that src/ includes in one direction, and which folders touch files and sockets."""
import re
import sys
from functools import cache
from pathlib import Path

# Each folder may also use whatever the folders that it uses may use. A folder with a slash is a
# layer of its own within the packet engine.
USES: dict[str, list[str]] = {
    "core": [],
    "settings": ["core"],
    "io": ["settings"],
    "wire": ["settings"],
    "topology": ["settings"],
    "workload": ["io"],
    "telemetry": ["workload"],
    "control": ["topology", "telemetry", "wire"],
    "scenario": ["control"],
    "results": ["control"],
    "runtime": ["scenario", "results"],
    "packet/engine": ["core"],
    "packet/mpi": ["core"],
    "packet": ["runtime", "packet/engine"],
    "flow": ["runtime"],
    "simulation": ["packet", "flow"],
    "diagnosis": ["telemetry"],
    "import": ["scenario"],
    "report": ["simulation", "diagnosis"],
    "studies": ["report"],
    "weft": ["report"],
    "cli": ["studies", "import"],
}
# Only these see the packet engine. Others may reach none of its headers, nor a packet, even by way
# of another header.
SEE_PACKETS = {"wire", "packet", "packet/engine", "packet/mpi", "flow", "simulation"}
OF_PACKETS = r"wire/packet\.hpp|packet/(?!live/live\.hpp)"
# What only some folders may do: the headers and calls that give it away, and those folders.
RESERVED: list[tuple[str, str, set[str]]] = [
    ("open files",
     r"#include <(fstream|dirent\.h|fcntl\.h|sys/stat\.h|pcap[./].*)>"
     r"|\b(fopen|freopen|gzopen|mkstemp|LoadFile|output_file)\(",
     {"io"}),
    ("use sockets", r"#include <(sys/socket\.h|sys/un\.h|netdb\.h|netinet/.*|arpa/.*)>",
     {"packet/live"}),
]
INCLUDE = re.compile(r'^\s*#\s*include (?:"|<(?=(?:%s)/))([^">]+)' % "|".join(USES), re.MULTILINE)


def layer_of(name: str) -> str:
    parts = name.split("/")
    return "/".join(parts[:2]) if "/".join(parts[:2]) in USES else parts[0]


@cache
def allowed(layer: str) -> frozenset[str]:
    return frozenset({layer}).union(*(allowed(used) for used in USES[layer]))


@cache
def reached(source: Path, name: str) -> frozenset[str]:
    """Every header of the project that a file includes, however indirectly."""
    path = source / name
    direct = INCLUDE.findall(path.read_text()) if path.exists() else []
    return frozenset(direct).union(*(reached(source, header) for header in direct))


def faults_of(source: Path, name: str, line: str) -> list[str]:
    layer = layer_of(name)
    faults = [f"may not {deed}" for deed, pattern, folders in RESERVED
              if re.search(pattern, line) and not name.startswith(tuple(f"{f}/" for f in folders))]
    for header in INCLUDE.findall(line):
        if layer_of(header) not in allowed(layer):
            faults.append(f"may not use {layer_of(header)}/")
        elif layer not in SEE_PACKETS and any(
                re.match(OF_PACKETS, seen) for seen in {header} | reached(source, header)):
            faults.append(f"may not see the packet engine, as it does through {header}")
    return faults


def types_declared_twice(source: Path) -> list[str]:
    """The linker would silently mix up their members."""
    homes: dict[str, list[str]] = {}
    for path in sorted(source.rglob("*.hpp")):
        text = path.read_text()
        space = "".join(re.findall(r"^namespace (weft[\w:]*)", text, re.MULTILINE)[:1])
        for name in re.findall(r"^(?:struct|class) (\w+)(?: final)? [{:]", text, re.MULTILINE):
            homes.setdefault(f"{space}::{name}", []).append(str(path))
    return [f"{' and '.join(paths)} both declare {name}"
            for name, paths in homes.items() if len(paths) > 1]


def violations(source: Path) -> list[str]:
    found = types_declared_twice(source)
    for path in sorted(source.rglob("*.[ch]pp")):
        name = path.relative_to(source).as_posix()
        if layer_of(name) not in USES:
            found.append(f"{path}: {layer_of(name)}/ has no place among the layers")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            found += [f"{path}:{number}: {layer_of(name)}/ {fault}"
                      for fault in faults_of(source, name, line)]
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
