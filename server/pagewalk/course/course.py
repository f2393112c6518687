"""One server's course: its lessons, with the numbers and the progress of its student."""

from collections.abc import Sequence
from pathlib import Path

from pagewalk.course.library import Library, lesson_for
from pagewalk.course.model import Lesson
from pagewalk.course.progress import ProgressBook
from pagewalk.course.storage import data_folder


class Course:
    def __init__(self, folders: Sequence[Path] = (), student: str | None = None) -> None:
        self.library = Library(folders, data_folder() / "lessons")
        self.book = ProgressBook(data_folder(), student)

    def lesson(self, name: str) -> Lesson:
        return lesson_for(self.library.find(name), self.book.student)
