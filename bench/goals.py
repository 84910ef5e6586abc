"""A measurement beside its goal."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    goal: str = ""
    reached: bool = True

    def __str__(self) -> str:
        goal = self.goal if self.reached else f"{self.goal}: missed"
        return f"| {self.what} | {self.measured} | {goal} |"


def at_least(what: str, value: float, goal: float, measured: str) -> Row:
    return Row(what, measured, f"{goal:g} times", value >= goal)
