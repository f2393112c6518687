"""The class list, as a spreadsheet or a course site exports it, and whose file is whose."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pagewalk.errors import InputError
from pagewalk.language.files import decode_text, in_file, known_kind
from pagewalk.language.spelling import nearest, quote
from pagewalk.scenario.params import plain_id

SIZE_LIMIT = 16 * 2**20

# Headings without their spaces and marks. For the id, the earlier one is preferred.
_ID_HEADINGS = (
    *("studentid", "username", "login", "loginid", "sisloginid", "netid", "user", "userid"),
    *("id", "sid", "idnumber", "studentnumber", "sisuserid", "orgdefinedid", "identifier"),
    *("email", "emailaddress", "mail"),
)
_NAME_HEADINGS = ("name", "fullname", "studentname", "student")
_GIVEN_HEADINGS = ("firstname", "givenname", "first")
_FAMILY_HEADINGS = ("lastname", "surname", "familyname", "last")
_KNOWN_HEADINGS = {*_ID_HEADINGS, *_NAME_HEADINGS, *_GIVEN_HEADINGS, *_FAMILY_HEADINGS}
_MOST_TITLE_LINES = 10
_CURLY = "\u201c\u201d\u201e"
_QUOTED_CELL = re.compile(rf"(^|[,;\t] *)[{_CURLY}](.*?)[{_CURLY}](?= *(?:[,;\t]|$))", re.MULTILINE)


class Student(NamedTuple):
    """`id` is as the roster spells it. A file's name may have any of `labels` in it."""

    id: str
    name: str
    labels: tuple[str, ...] = ()


class Roster:
    def __init__(self, students: Sequence[Student]) -> None:
        self.students = list(students)
        self._by_id = {plain_id(student.id): student for student in students}
        owners: dict[tuple[str, ...], set[Student]] = {}
        for student in students:
            for words in filter(None, map(_words, student.labels)):
                owners.setdefault(words, set()).add(student)
        self._by_words = {words: min(each) for words, each in owners.items() if len(each) == 1}
        # An id counts before another student's name or number.
        ids = Counter(_words(student.id) for student in students)
        self._by_words |= {_words(s.id): s for s in students if ids[_words(s.id)] == 1}
        self._longest = max(map(len, self._by_words), default=0)

    def with_id(self, student_id: str) -> Student | None:
        return self._by_id.get(plain_id(student_id))

    def named_in(self, path: str) -> Student | None:
        """The first that a path names, since a course site puts its own label in front."""
        words = _words(path)
        for start in range(len(words)):
            for length in range(min(self._longest, len(words) - start), 0, -1):
                if student := self._by_words.get(words[start : start + length]):
                    return student
        return None


def _words(text: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return tuple(
        re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    )


def read_roster(data: bytes, filename: str, id_column: str | None = None) -> Roster:
    try:
        text = _decoded(data)
        rows = _rows_of_json(text) or _rows(_from_heading_on(text, id_column))
        return Roster(_students(rows, id_column))
    except InputError as error:
        raise in_file(filename, error) from None


def _decoded(data: bytes) -> str:
    if len(data) > SIZE_LIMIT:
        raise InputError("It is past the limit of 16 MiB for a roster.")
    text = decode_text(data)
    if (kind := known_kind(data)) or "\0" in text:
        raise InputError(f"The file is {kind or 'binary'}, not a roster. Save it as CSV.")
    text = re.sub(r"\r*\n|\r", "\n", text).replace("\ufeff", "").rstrip("\x1a")
    return _QUOTED_CELL.sub(r'\1"\2"', text)


def _rows_of_json(text: str) -> list[tuple[int, list[str]]] | None:
    """A list of ids or of objects, as a course site's API gives it. Its items count as lines."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        items = json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        raise InputError("This is neither CSV nor whole JSON. Save it as CSV.") from None
    if not isinstance(items, list):
        raise InputError("A roster in JSON is a list, with an id or an object for each student.")
    objects = [item if isinstance(item, dict) else {"id": item} for item in items]
    headings = list(dict.fromkeys(key for each in objects for key in each))
    table = [headings, *([_cell(str(each.get(key) or "")) for key in headings] for each in objects)]
    return list(enumerate(table))


def _from_heading_on(text: str, id_column: str | None) -> str:
    """Blanks the title that a spreadsheet may have above its heading."""
    wanted = {_key(id_column)} if id_column else _KNOWN_HEADINGS
    lines = text.split("\n")
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        keys = {_key(cell) for cell in re.split(r"[,\t;|]", line)} - {""}
        # One such word among others may be a student's name, as in "s7,Last".
        if len(wanted & keys) >= min(len(wanted), len(keys) or 1, 2):
            return "\n" * index + "\n".join(lines[index:])
    return text


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """Each with its line. The separator is the commonest one in the first."""
    first = next((line for line in text.split("\n") if not _is_no_row([line])), "")
    bare = re.sub(r'"[^"]*"', "", first)
    reader = csv.reader(
        io.StringIO(text), delimiter=max(",\t;|", key=bare.count), skipinitialspace=True
    )
    rows = []
    try:
        for row in reader:
            if not _is_no_row(row):
                rows.append((reader.line_num, [_cell(each) for each in row]))
    except csv.Error as error:
        raise InputError(f"This is not CSV ({error}).", line=reader.line_num) from None
    return rows


def _is_no_row(row: Sequence[str]) -> bool:
    """A blank, a comment, or the line with which Excel is told the separator."""
    return not "".join(row).strip(" \t,;") or bool(re.match(r"\s*(#(\s|$)|sep=|```)", row[0]))


def _cell(text: str) -> str:
    """Spreadsheets keep leading zeros as `="007"` or `'007`."""
    text = " ".join(text.split())
    return re.sub(r'^="(.*)"$|^\'(?=\d)', lambda match: match[1] or "", text)


def _key(heading: str) -> str:
    return "".join(_words(heading))


def _students(rows: list[tuple[int, list[str]]], id_column: str | None) -> list[Student]:
    if not rows:
        raise InputError("The roster is empty. List a student's id on each line.")
    line, first = rows[0]
    headings = [_key(cell) for cell in first]
    if id_column is None and not _KNOWN_HEADINGS & set(headings):
        if len(first) > 2:
            raise InputError("Which column has the ids? Name it with --id-column.", line=line)
        headings = ["id", "name"]
    else:
        rows = rows[1:]
    id_heading = _id_heading(headings, first, id_column, line)
    students: dict[str, tuple[int, Student]] = {}
    for line, row in rows:
        cells = dict(reversed(list(zip(headings, row, strict=False))))
        if any(cell.lower() == "points possible" for cell in row):  # Canvas's second heading
            continue
        if any(row[len(headings) :]):
            raise InputError(
                "This row has more cells than the heading. Quote its commas.", line=line
            )
        if not plain_id(cells.get(id_heading, "")):
            raise InputError("This student has no id. Add one, or remove the row.", line=line)
        student = _student(cells, id_heading)
        earlier, other = students.setdefault(plain_id(student.id), (line, student))
        if other.name != student.name:
            raise InputError(f"Line {earlier} has the id {quote(student.id)} too.", line=line)
    if not students:
        raise InputError("The roster has only its heading. List the students below it.")
    return [student for _, student in students.values()]


def _id_heading(headings: list[str], written: list[str], wanted: str | None, line: int) -> str:
    choices = [_key(wanted)] if wanted else [*_ID_HEADINGS, "student"]
    if found := next((each for each in choices if each in headings), None):
        return found
    guess = nearest(wanted or "id", written, cutoff=0)
    lacking = f"no column {quote(wanted)}" if wanted else "no column of ids"
    raise InputError(f'The roster has {lacking}. Name it, as in --id-column "{guess}".', line=line)


def _student(cells: dict[str, str], id_heading: str) -> Student:
    def first_of(headings: Iterable[str]) -> str:
        return next((cells[h] for h in headings if cells.get(h) and h != id_heading), "")

    name = first_of(_NAME_HEADINGS) or f"{first_of(_GIVEN_HEADINGS)} {first_of(_FAMILY_HEADINGS)}"
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.strip().rpartition(" ")
    spellings = [f"{given} {family}", f"{family} {given}", _key(family + given)] if given else []
    others = [cells[heading] for heading in _ID_HEADINGS if cells.get(heading)]
    # A row's number, such as 7, would be found in too many file names.
    labels = [label for label in (*others, *spellings) if len(label) > 3]
    return Student(cells[id_heading], name.strip(), tuple(labels))
