"""Runs of the HPCC ns-3 simulator: incasts on one switch."""
from collections.abc import Iterator

from validation.runner import Json, Weft
from validation.table import UNEXPLAINED, Row, Section, near

TIME = 0.05
QUEUE = 0.25

DCQCN: Json = {"kind": "dcqcn", "rpg_byte_reset": 0, "rpg_ai_rate": "20Mbps",
               "rpg_hai_rate": "200Mbps", "rpg_min_rate": "1Gbps", "dce_tcp_g": 1020,
               "initial_alpha_value": 1024, "min_time_between_cnps": 0}
RED: Json = {"min": "400KB", "max": "1600KB", "probability": 0.2}
# The congestion control, the header and the marking.
SCHEMES: dict[str, tuple[Json | str, int, Json | str]] = {
    "PFC alone": ("none", 48, "none"),
    "DCQCN": (DCQCN, 48, RED),
    "HPCC": ({"kind": "hpcc", "record_bytes": 0}, 90, "none"),
    "DCTCP": ("dctcp", 48, {"min": "300KB", "max": "300KB"}),
    "TIMELY": ("timely", 56, "none"),
}
# The scheme, the senders, what each sends, the last flow's time in us and the peak queue in KB.
CASES = [
    ("PFC alone", 16, "10MB", 13284.1, 22369),
    ("DCQCN", 2, "10MB", 2180.1, 741),
    ("DCQCN", 16, "10MB", 15796.2, 5857),
    ("DCQCN", 64, "2MB", 11083.3, 16784),
    ("HPCC", 2, "10MB", 1842.9, 56),
    ("HPCC", 16, "10MB", 14765.1, 854),
    ("HPCC", 64, "2MB", 11783.2, 3575),
    ("DCTCP", 16, "10MB", 13292.6, 819),
    ("TIMELY", 16, "10MB", 15041.9, 15379),
]
SEED_SPREAD = {("DCQCN", 16): "Marking is random: five seeds give 14,963 to 15,915 us in weft, and "
                              "14,985 to 15,935 us in ns-3"}


def incast(scheme: str, senders: int, size: str) -> Json:
    control, header, marking = SCHEMES[scheme]
    reserved = (senders + 1) * (37_500 + 4096)  # ns-3 takes each port's headroom out of the buffer
    return {
        "topology": {"kind": "star", "hosts": senders + 1, "link": {"rate": "100Gbps"}},
        "switch": {"latency": 0, "ecn": marking,
                   "buffer": {"size": (32 << 20) - reserved, "alpha": 0.125}},
        "nic": {"latency": 0, "mtu": 1000, "header": header, "ack_every": 1, "cc": control},
        "jobs": [{"kind": "incast", "to": 0, "size": size}]}


def rows(weft: Weft) -> Iterator[Row]:
    for scheme, senders, size, time_us, queue_kb in CASES:
        run = weft.run(incast(scheme, senders, size))
        yield Row(f"{senders}:1 incast of {size}, {scheme}: max FCT", near(time_us, "us", TIME),
                  run.job["fct_us"]["max"], SEED_SPREAD.get((scheme, senders), UNEXPLAINED))
        yield Row("The same: peak queue", near(queue_kb, "KB", QUEUE),
                  run.results["counters"]["peak_queue_bytes"] / 1000)


SECTION = Section(
    "ns-3",
    "our runs of github.com/alibaba-edu/High-Precision-Congestion-Control, commit 9f4be2a, on one "
    "switch at 100 Gb/s with its presets for that rate.",
    rows,
    assumptions=[
        "The settings follow what `weft import` gives such a run. ns-3 cuts each serialisation "
        "to whole nanoseconds, so its links are up to 1% faster.",
        "Both sides ran seed 1, which only DCQCN's marking depends on."])
