"""Sets weft's figures beside their sources, as Markdown: validate.py build/weft [SECTION...]"""
import argparse
from pathlib import Path

from validation import closed_forms, dcqcn, htsim, infiniband, mrc, ns3, opensm, spectrum_x, uet
from validation.runner import Weft
from validation.table import render

SECTIONS = {
    "closed-forms": closed_forms.SECTION,
    "htsim": htsim.SECTION,
    "uet": uet.SECTION,
    "ns-3": ns3.SECTION,
    "opensm": opensm.SECTION,
    "spectrum-x": spectrum_x.SECTION,
    "mrc": mrc.SECTION,
    "dcqcn": dcqcn.SECTION,
    "infiniband": infiniband.SECTION,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the built program")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    arguments = parser.parse_args()
    if not arguments.weft.is_file():
        parser.error(f"{arguments.weft} does not exist; run make first")
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section {name}; choose from {', '.join(SECTIONS)}")
    weft = Weft(arguments.weft.resolve())
    for name in arguments.sections or SECTIONS:
        print(render(SECTIONS[name], weft), flush=True)


if __name__ == "__main__":
    main()
