"""Builds the weft program with CMake, and puts it inside the Python package.

CMAKE_ARGS adds arguments for CMake. WEFT_BUILD names a build folder to use again.
"""
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
SCRATCH = "build-wheel"  # setuptools would use build/, where the user has a build


def cmake(*arguments: str | Path) -> None:
    if shutil.which("cmake") is None or subprocess.run(["cmake", *arguments]).returncode != 0:
        raise SystemExit("CMake could not build weft. It needs the packages marked `build` in "
                         "scripts/packages.txt; `scripts/setup build` installs them.")


class BuildWithProgram(build_py):
    def run(self) -> None:
        super().run()
        build = ROOT / os.environ.get("WEFT_BUILD", SCRATCH)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        package = ROOT / "python" if self.editable_mode else Path(self.build_lib).resolve()
        cmake("-S", ROOT, "-B", build, *shlex.split(os.environ.get("CMAKE_ARGS", "")))
        cmake("--build", build, "--target", "weft", "--parallel", jobs)
        cmake("--install", build, "--component", "program", "--strip",
              "--prefix", package / "weft/native")


setup(
    version=re.findall(r"project\(weft VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    cmdclass={"build_py": BuildWithProgram},
    # The wheel fits any Python 3, but only this kind of machine.
    options={"build": {"build_base": SCRATCH},
             "bdist_wheel": {"plat_name": sysconfig.get_platform()}},
)
