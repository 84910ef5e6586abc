"""Rows that work alone, and load into pandas where it is installed."""
from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import pandas

Row = TypeVar("Row", bound=Mapping[str, Any])

# These hold the user's names, which stay text even where they look like numbers.
_NAME_COLUMNS = {"design", "job", "node", "peer", "probe", "reason", "run"}
# weft puts a quote before text that a spreadsheet would run as a formula.
_GUARDED = tuple("'" + first for first in "=+-@\t\r")


class Table(list[Row], Generic[Row]):
    """A list of rows, each a dict. An empty cell is None."""

    def __init__(self, rows: Iterable[Row] = (), columns: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.columns = list(columns) or list(dict.fromkeys(key for row in self for key in row))

    def __repr__(self) -> str:
        return f"<weft.Table of {len(self)} rows: {', '.join(self.columns)}>"

    def to_pandas(self) -> pandas.DataFrame:
        try:
            import pandas
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("to_pandas needs pandas; install it, or use the table as a "
                                      "list of dicts", name="pandas") from error
        frame = pandas.DataFrame(list(self), columns=self.columns)
        blank = [name for name in self.columns
                 if name not in _NAME_COLUMNS and self and frame[name].isna().all()]
        return frame.astype(dict.fromkeys(blank, float))


def _boolean(cell: str) -> bool:
    return bool(("false", "true").index(cell))


def _column(name: str, cells: Sequence[str]) -> list[Any]:
    kinds: list[Callable[[str], Any]] = [] if name in _NAME_COLUMNS else [int, float, _boolean]
    for kind in kinds:
        try:
            return [kind(cell) if cell else None for cell in cells]
        except ValueError:
            continue
    return [cell[1:] if cell.startswith(_GUARDED) else cell or None for cell in cells]


def parse_csv(content: bytes) -> Table[dict[str, Any]]:
    if not content:
        return Table()
    header, *lines = csv.reader(io.StringIO(content.decode(errors="replace"), newline=""))
    columns = [_column(name, cells) for name, cells in zip(header, zip(*lines))]
    return Table((dict(zip(header, row)) for row in zip(*columns)), header)
