"""Lines and rows of a text file, plain or gzipped, as people and spreadsheets save them."""

import csv
import gzip
import io
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from gateway.model.errors import InputError

MAX_LINES = 10_000_000
MAX_LINE_LENGTH = 4 * 2**20  # Zigbee2MQTT's device list is one message, of some 10 kB a device
MAX_CHARACTERS = 2**30
_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 60
_GZIP_MAGIC = b"\x1f\x8b"


class RowError(Exception):
    """A fault on one line, raised where the file's name is not known."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"{line}: {cause}")


def quoted(cell: str) -> str:
    """A cell as a message shows it: short, and without control characters."""
    return repr(cell if len(cell) <= 60 else f"{cell[:60]}...")


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line number and the stripped cells of each row that is not empty."""
    return rows_of(read_lines(path), path)


def read_lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            content = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
            encoding = json.detect_encoding(content.peek(4)[:4])
            with io.TextIOWrapper(content, encoding, errors="replace") as text:
                yield from _within_limits(text, path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or f'damaged gzip file ({error})'}.") from None


def rows_of(lines: Iterator[str], path: Path) -> Iterator[tuple[int, list[str]]]:
    sample = list(islice(lines, _SAMPLE_LINES))
    line = 1
    try:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
        reader = csv.reader(chain(sample, lines), delimiter=delimiter, skipinitialspace=True)
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not (line == 1 and cells[0].startswith("sep=")):
                if reader.line_num > line and not _quotes_close(row, delimiter):
                    raise csv.Error("a quotation mark is not closed")
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: not readable as CSV: {error}.") from None


def _quotes_close(row: list[str], delimiter: str) -> bool:
    """A note may span lines. A cell whose further lines are as wide as rows has swallowed those rows."""
    further_lines = (line for cell in row for line in cell.split("\n")[1:])
    return all(line.count(delimiter) < max(2, len(row) - 1) for line in further_lines)


def _regularity(sample: Iterable[str], delimiter: str) -> tuple[int, int]:
    """How many rows share one width, and that width. `csv.Sniffer` is misled by titles and decimal commas."""
    rows = csv.reader((line[:10_000] for line in sample), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _within_limits(text: io.TextIOBase, path: Path) -> Iterator[str]:
    number = characters = 0
    while line := text.readline(MAX_LINE_LENGTH):
        number += 1
        characters += len(line)
        if "\0" in line:
            raise InputError(f"{path}:{number}: this is not text. Save a spreadsheet as CSV, and unpack an archive.")
        if len(line) == MAX_LINE_LENGTH:
            raise InputError(f"{path}:{number}: the line is longer than {MAX_LINE_LENGTH // 2**20} MiB.")
        if number > MAX_LINES or characters > MAX_CHARACTERS:
            raise InputError(f"{path}: more than {MAX_LINES:,} lines or {MAX_CHARACTERS // 2**30} GiB; split the file.")
        yield line
