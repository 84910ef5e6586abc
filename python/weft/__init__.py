"""weft simulates an AI network fabric packet by packet. Each function here is a weft command.

    run = weft.run("scenario.yaml", set={"platform": "spectrum-x"})
    run.jobs["train"]["time_us"]
    run.flows.to_pandas()
"""
from ._commands import (availability, check, compare, design, diagnose, import_files, lab, replay,
                        run, tune)
from ._documents import Answer, Fabric, Finding, Job, LabTest, Neighbour, Parts
from ._errors import (Error, InputError, InternalError, Interrupted, ScenarioWarning,
                      UnfinishedError)
from ._program import Scenario, program
from ._results import (Availability, Check, Comparison, Designs, Diagnosis, Lab, Neighbours, Replay,
                       Result, Run, Tuning)
from ._table import Table

__all__ = [
    "Answer", "Availability", "Check", "Comparison", "Designs", "Diagnosis", "Error", "Fabric",
    "Finding", "InputError", "InternalError", "Interrupted", "Job", "Lab", "LabTest", "Neighbour",
    "Neighbours", "Parts", "Replay", "Result", "Run", "Scenario", "ScenarioWarning", "Table",
    "Tuning", "UnfinishedError",
    "availability", "check", "compare", "design", "diagnose", "import_files", "lab", "program",
    "replay", "run", "tune",
]
