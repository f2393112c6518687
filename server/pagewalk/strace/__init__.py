"""Reads the log of a real program and replays its memory calls. See docs/strace.md."""

from pagewalk.strace.replay import Replay

__all__ = ["Replay"]
