"""The parts of weft's JSON, as types. A document may hold further keys."""
from typing import TypedDict


class Fabric(TypedDict):
    hosts: int
    switches: int
    links: int


class Parts(TypedDict):
    switches: int
    nics: int
    cables: int
    optics: int
    dollars: float
    watts: float
    dollars_per_day: float


class Neighbour(TypedDict):
    job: str
    slowdown: float
    worst: str | None
    time_us: float
    alone_us: float
    cost_per_day: float
    links: list[list[str]]


class _Unfinished(TypedDict, total=False):
    reason: str


class Job(_Unfinished):
    completed: bool
    start_us: float
    time_us: float
    ideal_us: float
    iterations_us: list[float]
    flows: int
    bytes: int
    fct_us: dict[str, float]
    goodput_gbps: dict[str, float]
    packet_latency_us: dict[str, float | None]  # these two hold None under the flow engine
    reorder_distance: dict[str, int | None]
    algbw_GBps: float
    busbw_GBps: float


class Finding(TypedDict):
    cause: str
    where: list[str]
    since_us: float
    evidence: list[str]
    advice: str


class Answer(TypedDict):
    question: str
    answer: str
    known: bool


class LabTest(_Unfinished):
    name: str
    passed: bool | None
    verdict: str
