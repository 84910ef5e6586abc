"""What draining a bad link wins back on each platform, as Markdown."""
import argparse
import json
import subprocess
from pathlib import Path
from statistics import mean

from diagnosis_cases import EVERY

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/israel-1.yaml"
SEEDS = range(1, 5)


def job_ms(weft: Path, *settings: str) -> float:
    """The mean over the seeds."""
    flags = [word for setting in settings for word in ("--set", setting)]
    runs = [subprocess.run([str(weft), "run", str(EXAMPLE), "--json", "--quiet", *flags,
                            "--set", f"seed={seed}"], check=True, stdout=subprocess.PIPE)
            for seed in SEEDS]
    return mean(float(json.loads(run.stdout)["jobs"]["train"]["time_us"]) / 1e3 for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the built program")
    weft = parser.parse_args().weft.resolve()
    print("| Platform | Healthy | Left in service | Drained | Won back |")
    print("| --- | --: | --: | --: | --: |")
    for name in EVERY:
        platform = f"platform={name}"
        healthy = job_ms(weft, platform, "faults=[]")
        left = job_ms(weft, platform, "drain=none")
        drained = job_ms(weft, platform, "drain.poll=100us", "drain.delay=0")
        matters = left > healthy * 1.02
        won = f"{(left - drained) / (left - healthy):.0%}" if matters else "little was lost"
        print(f"| `{name}` | {healthy:.1f} ms | {left:.1f} ms | {drained:.1f} ms | {won} |",
              flush=True)


if __name__ == "__main__":
    main()
