"""`chi2`: the published test on a table of counts."""

import argparse
import json
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gateway.analysis.chi_square import ChiSquare, chi_square
from gateway.model.errors import InputError
from gateway.recordings.table import quoted, read_rows

MAX_ROWS = 100_000
# Twelve digits keep every sum exact. A spreadsheet may add decimal zeros, but three of them could be thousands.
_COUNT = re.compile(r"(\d{1,12})(?:[.,]0{1,2})?", re.ASCII)
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|insgesamt):?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3}){1,3}(?:[.,]0{1,2})?")


@dataclass(frozen=True)
class Row:
    label: str
    counts: list[int]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="a CSV file: a header, then a label and counts in each row, the reference first"
    )


def run(arguments: argparse.Namespace) -> int:
    columns, (reference, *later) = read_counts(arguments.file)
    width = max(len(row.label) for row in later)
    if not arguments.json:
        print(f"Against {reference.label}:")
    for row in later:
        test = chi_square(reference.counts, row.counts)
        print(_as_json(row, test, columns) if arguments.json else f"{row.label:{width}}  {_as_text(test, columns)}")
    return 0


def read_counts(path: Path) -> tuple[list[str], list[Row]]:
    """The names of the columns of counts, and the rows."""
    lines = list(islice(read_rows(path), MAX_ROWS + 1))
    if len(lines) > MAX_ROWS:
        raise InputError(f"{path}: more than {MAX_ROWS} rows; split the file.")
    full = [index for index, (_, cells) in enumerate(lines) if sum(map(bool, cells[1:])) >= 2]
    start = next((index for index in full if _holds_counts(lines[index][1])), len(lines))
    body = [(line, cells) for line, cells in lines[start:] if not _TOTAL.fullmatch(cells[0])]
    if not (above := [lines[index][1] for index in full if index < start]) and body:
        raise InputError(f"{path}, line {body[0][0]}: these look like counts; add a header that names the columns.")
    if len(body) < 2:
        raise InputError(
            f"{path}: expected a header, a reference row and at least one later row, each with a label and two or "
            "more counts."
        )
    # A title above the header is narrower than the counts; a row of units comes below it.
    header = next((cells for cells in above if _width(cells) == _width(body[0][1])), above[-1])
    header = header[: _width(header)]
    rows = [_row(f"{path}, line {line}", cells, header) for line, cells in body]
    if not any(rows[0].counts):
        raise InputError(f"{path}, line {body[0][0]}: the reference row has no uses.")
    return [name for name in header[1:] if not _TOTAL.fullmatch(name)], rows


def _width(cells: list[str]) -> int:
    return max(position + 1 for position, cell in enumerate(cells) if cell)


def _holds_counts(cells: list[str]) -> bool:
    """Whether most cells are numbers, other than the 1, 2, 3 with which the paper heads its columns."""
    numbers = [cell for cell in cells[1:] if cell[:1].isdigit() and not re.search(r"[^\d\s.,'’]", cell)]
    numbered = len(numbers) > 1 and numbers == [str(position + 1) for position in range(len(numbers))]
    return 2 * len(numbers) >= sum(map(bool, cells[1:])) and not numbered


def _row(place: str, cells: list[str], header: list[str]) -> Row:
    if len(cells) < len(header) or any(cells[len(header) :]):
        raise InputError(f"{place}: {len(cells)} cells, but the header has {len(header)}.")
    pairs = zip(header[1:], cells[1:], strict=False)
    return Row(
        cells[0], [_count(f"{place}, column {name!r}", cell) for name, cell in pairs if not _TOTAL.fullmatch(name)]
    )


def _count(place: str, cell: str) -> int:
    if match := _COUNT.fullmatch(re.sub(r"(?<=\d)['’\s](?=\d{3}\b)", "", cell)):
        return int(match[1])
    if _GROUPED.fullmatch(cell):
        raise InputError(f"{place}: {cell!r} may be a fraction or have thousands; write counts without separators.")
    raise InputError(f"{place}: {quoted(cell)} is not a count; write a whole number, and 0 for no uses.")


def _as_json(row: Row, test: ChiSquare | None, columns: list[str]) -> str:
    return json.dumps(
        {
            "label": row.label,
            "chi2": test and test.chi2,
            "df": test and test.df,
            "threshold": test and test.threshold,
            "significant": bool(test and test.significant),
            "confident": bool(test and test.confident),
            "driver": test and columns[test.driver],
        }
    )


def _as_text(test: ChiSquare | None, columns: list[str]) -> str:
    if test is None:
        return "too few uses to test"
    result = f"significant, mostly from column {columns[test.driver]!r}" if test.significant else "not significant"
    doubt = "" if test.confident else " (low confidence: too few uses)"
    return f"χ² {test.chi2:6.2f}  df {test.df}  threshold {test.threshold:.2f}  {result}{doubt}"
