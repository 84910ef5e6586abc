"""What does one slow uplink cost on each platform, and does the telemetry give it away?"""
import weft

SCENARIO = {
    "topology": {"kind": "leaf-spine", "leaves": 4, "spines": 4, "hosts_per_leaf": 4},
    "jobs": [{"name": "train", "kind": "alltoall", "size": "16MiB"}],
    "faults": [{"kind": "link-slow", "link": ["leaf0", "spine3"], "factor": 0.25}],
}

comparison = weft.compare(SCENARIO, {"platform": ["roce-ecmp", "spectrum-x", "mrc"]}, seeds=3)
runs = comparison.runs.to_pandas()
print(runs.groupby("platform")["time_us"].agg(["min", "mean", "max"]).round(), end="\n\n")

run = weft.run(SCENARIO)
flows = run.flows.to_pandas()
print(flows.nlargest(3, "slowdown")[["src", "dst", "fct_us", "slowdown"]], end="\n\n")

for finding in weft.diagnose(run).findings:
    print(f"{finding['cause']} at {' and '.join(finding['where'])}: {finding['advice']}")
