"""Lessons, homework and labs, and their grading. See docs/lessons.md and docs/grading.md."""

from pagewalk.course.model import Lesson
from pagewalk.course.reader import load_lesson

__all__ = ["Lesson", "load_lesson"]
