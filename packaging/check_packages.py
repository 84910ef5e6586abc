"""Installs weft in each way, into a scratch folder, and runs the main job there.

    /usr/bin/python3 packaging/check_packages.py BUILD_FOLDER [prefix] [deb] [wheel] [git]

`git` builds the last commit from nothing, and honours CMAKE_ARGS. The others use BUILD_FOLDER.
Nothing is downloaded: the environments see this Python's setuptools, wheel and pandas.
"""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OFFLINE = ["--no-build-isolation", "--no-index", "--no-deps"]
SMALL = "{topology: {kind: star, hosts: 4}, jobs: [{kind: allreduce, size: 1MiB}]}"


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")


def sh(*command: str | Path, **variables: str | Path) -> str:
    inherited = {name: value for name, value in os.environ.items()
                 if name not in ("PYTHONPATH", "WEFT_PROGRAM", "WEFT_BUILD")}
    inherited.update({name: str(value) for name, value in variables.items()})
    done = subprocess.run(command, env=inherited, capture_output=True, text=True)
    expect(done.returncode == 0, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def try_program(weft: Path, modules: Path) -> None:
    """The demo's comparison, a run with its report and diagnosis, and MPI if it was built."""
    shutil.copy(ROOT / "examples/demo.yaml", ".")
    compared = json.loads(sh(weft, "compare", "demo.yaml", "--vary",
                             "platform=roce-ecmp,spectrum-x", "--json", "--out", "compared"))
    ecmp, adaptive = (run["time_us"] for run in compared["runs"])
    expect(adaptive < ecmp, "spectrum-x is faster than ECMP in the demo")
    sh(weft, "run", "demo.yaml", "--out", "run")
    sh(weft, "diagnose", "run")
    for folder in ("compared", "run"):
        expect("Chart.js Contributors" in Path(folder, "report.html").read_text(),
               f"{folder}/report.html holds its chart library")
    expect(list(modules.rglob("licences/libjs-chart.js.txt")), "Chart.js's licence is installed")
    if list(modules.rglob("libweft_mpi.so")):
        Path("small.yaml").write_text(SMALL)
        run: list[str | Path] = [weft, "run", "small.yaml", "--json"]
        expect(sh("mpiexec", "-n", "2", *run) == sh(*run), "two processes give the same results")


def try_python(python: str | Path, **variables: str | Path) -> None:
    shutil.copy(ROOT / "examples/python/slow_link.py", ".")
    used = sh(python, "-c", "import weft; print(weft.program())", **variables)
    expect(Path(used.strip()).is_relative_to(Path.cwd()), f"Python runs the new weft, not {used}")
    expect("slow-link at" in sh(python, "slow_link.py", **variables), "Python finds the slow link")


def try_prefix(prefix: Path) -> None:
    weft = prefix / "bin/weft"
    try_program(weft, prefix)
    try_python(sys.executable, PYTHONPATH=prefix / "lib/python3/dist-packages",
               PATH=f"{weft.parent}:{os.environ['PATH']}")
    examples = prefix / "share/doc/weft/examples"
    sh("cmake", "-S", examples / "library", "-B", "user", f"-DCMAKE_PREFIX_PATH={prefix}")
    sh("cmake", "--build", "user")
    sh("user/report", "demo.yaml", "page.html")
    expect(Path("page.html").read_bytes() == Path("run/report.html").read_bytes(),
           "the library writes the same report as the program")
    sh(weft, "run", examples / "plugins/delay-cap.yaml",
       "--set", f"plugins=[{Path('user/libdelay-cap.so').resolve()}]")


def new_environment() -> Path:
    sh(sys.executable, "-m", "venv", "--system-site-packages", "venv")
    return Path("venv/bin").resolve()


def try_environment(scripts: Path) -> None:
    try_program(scripts / "weft", scripts.parent)
    try_python(scripts / "python")
    expect(list(scripts.parent.rglob("weft/py.typed")), "py.typed is installed")


def check_prefix(build: Path) -> None:
    sh("cmake", "--install", build, "--prefix", "first")
    try_prefix(Path("first").rename("moved").resolve())


def check_deb(build: Path) -> None:
    sh("cpack", "--config", build / "CPackConfig.cmake", "-B", Path.cwd())
    package, = Path().glob("*.deb")
    expect("libyaml-cpp" in sh("dpkg-deb", "--field", package, "Depends"), "it names its libraries")
    sh("dpkg-deb", "--extract", package, "root")
    try_prefix(Path("root/usr").resolve())


def check_wheel(build: Path) -> None:
    scripts = new_environment()
    sh(scripts / "pip", "wheel", *OFFLINE, ROOT, WEFT_BUILD=build)
    wheel, = Path().glob("weft-*-linux_*.whl")
    sh(scripts / "pip", "install", *OFFLINE, wheel)
    try_environment(scripts)


def check_git(_: Path) -> None:
    scripts = new_environment()
    sh(scripts / "pip", "install", "--no-cache-dir", *OFFLINE, f"git+{ROOT.as_uri()}")
    try_environment(scripts)


CHECKS: dict[str, Callable[[Path], None]] = {
    "prefix": check_prefix, "deb": check_deb, "wheel": check_wheel, "git": check_git}


def main(arguments: list[str]) -> None:
    if not arguments or not set(arguments[1:]) <= set(CHECKS):
        sys.exit(__doc__)
    build = Path(arguments[0]).resolve()
    for name in arguments[1:] or CHECKS:
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="weft-package-") as scratch:
            os.chdir(scratch)
            CHECKS[name](build)
            os.chdir(ROOT)
        print(f"{name}: passed in {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
