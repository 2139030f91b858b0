"""The rows of a file with separators between its cells, as text."""

import csv
import operator
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

from comnivore import limits
from comnivore.data.columns import name_key
from comnivore.data.header import Row
from comnivore.data.opening import find_encoding, open_text
from comnivore.errors import InputError

_WITHIN_A_CELL = re.compile(
    r'"[^"]*"|(?<=[;\t])-?[\d.]+,\d+(?=[;\t\n])|(?<=\n)-?[\d.]+,\d+(?=[;\t])'
)
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_ESCAPED_QUOTE = re.compile(r'\\"(?!["\t;,|\n])')
_SEPARATORS = "\t;,|"
_ONE_COLUMN = "\x1f"
_LINES_SAMPLED = 200
_LONGEST_LINE = 4 * limits.TEXT_LENGTH


@dataclass(frozen=True)
class DelimitedFile:
    """A file, and how it is written."""

    path: Path
    encoding: str
    head: str
    separator: str

    @classmethod
    def sniff(cls, path: Path, notes: list[str], names: Container[str]) -> "DelimitedFile":
        """A header that is just one of `names` shows that the commas below it are text."""
        encoding = find_encoding(path, notes)
        with open_text(path, encoding) as file:
            head = file.read(_LONGEST_LINE // 4) + file.readline(_LONGEST_LINE)
        is_lone = name_key(head.partition("\n")[0].strip('"')) in names
        return cls(path, encoding, head, _ONE_COLUMN if is_lone else _separator(head))

    def rows(self) -> Iterator[Row]:
        """Each row with the line that it starts on."""
        is_bare = self.separator == "\t" and self._is_even()
        rows = self._split_lines() if is_bare or self._has_stray_quotes() else self._parsed()
        if self._has_row_names():
            line, header = next(rows)
            yield Row(line, ["", *header])
        yield from rows

    def _parsed(self) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
        reader = csv.reader(
            self._lines(),
            delimiter=self.separator,
            escapechar="\\" if _ESCAPED_QUOTE.search(self.head) else None,
            skipinitialspace=True,
            strict=True,
        )
        # A few lines can be even by chance.
        line, may_be_even = 1, self.separator != _ONE_COLUMN and self.head.count("\n") > 10
        try:
            for cells in reader:
                spans_rows = reader.line_num > line + 1 and any(map(self._holds_a_row, cells))
                if spans_rows and may_be_even and (may_be_even := self._is_even()):
                    raise csv.Error("Two stray marks have swallowed the rows between them.")
                yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise self._too_long(line) from None
            raise InputError(
                f"{self.path}, line {line}: a cell opens with a quotation mark that does not close "
                'at its end. Put the whole cell in quotes, and write each " in it as "".'
            ) from None

    def _split_lines(self) -> Iterator[Row]:
        """Excel quotes such a file's cells, and other programs leave the marks as they are."""
        for number, line in enumerate(self._lines(), start=1):
            cells = line[:-1].split(self.separator) if line[:-1] else []
            yield Row(number, list(map(_unquoted, cells)) if '"' in line else cells)

    def _holds_a_row(self, cell: str) -> bool:
        return any(self.separator in line.strip(self.separator) for line in cell.split("\n")[1:-1])

    def _is_even(self) -> bool:
        """Whether every line, below any title, has the separators of a whole row."""
        counts = (line.count(self.separator) for line in self._lines() if line.strip())
        below = dropwhile(operator.not_, counts)
        return all(map(next(below, 0).__eq__, below))

    def _has_stray_quotes(self) -> bool:
        """In a lone column, whose lines show nothing of where a row ends."""
        if self.separator != _ONE_COLUMN:
            return False
        marks = 0
        for line in self._lines():
            if (quoted := _QUOTED.match(line)) and quoted[1] and line[quoted.end() :].strip():
                return True
            marks += line.count('"')
        return marks % 2 == 1

    def _has_row_names(self) -> bool:
        """R's `write.table` starts each row with its name, and gives that column no header."""
        sample = [line for line in self.head.split("\n", 50)[:50] if line.strip()]
        widths = [len(re.sub('"[^"]*"', "", line).split(self.separator)) for line in sample]
        if len(sample) < 2 or set(widths[1:]) != {widths[0] + 1}:
            return False
        firsts = [line.partition(self.separator)[0] for line in sample[1:]]
        quoted = sample[0].endswith('"') and all(line.startswith('"') for line in sample)
        counting = len(firsts) > 2 and firsts == [str(row + 1) for row in range(len(firsts))]
        return (quoted or counting) and not sample[1].rstrip(" ").endswith(self.separator)

    def _lines(self) -> Iterator[str]:
        with open_text(self.path, self.encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), start=1):
                if len(line) == _LONGEST_LINE:
                    raise self._too_long(number)
                yield line.rstrip(" \n") + "\n"

    def _too_long(self, line: int) -> InputError:
        return InputError(
            f"{self.path}, line {line}: the row is too long. The limits are "
            f"{limits.TEXT_LENGTH:,} characters in a text, {limits.COLUMNS:,} columns and "
            f"{_LONGEST_LINE:,} characters in all."
        )


def _separator(head: str) -> str:
    # Quoted text, decimal commas and titles would mislead the sniffer: it sees only separators.
    lines = _WITHIN_A_CELL.sub("x", head).split("\n", _LINES_SAMPLED)[:_LINES_SAMPLED]
    lines = [line for line in lines if line.strip()]
    rows = [row for line in lines if (row := re.sub(f"[^{_SEPARATORS}]", "", line))]
    if len(rows) <= len(lines) / 3:
        widths = [len(line.split()) for line in lines if not line.startswith("#")]
        is_even = len(set(widths[1:])) == 1 and widths[0] > 1 and widths[1] - widths[0] in (0, 1)
        return " " if is_even else _ONE_COLUMN
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff("\n".join(rows), _SEPARATORS).delimiter
    except csv.Error:
        # No separator gives even rows. The likeliest lets the reader name the uneven one.
        return max(_SEPARATORS, key=lambda separator: sum(separator in row for row in rows))


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell
