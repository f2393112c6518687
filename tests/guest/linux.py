"""The same calls on the Linux that runs the tests, in a window of this process's addresses."""

import ctypes
import errno
import os
from pathlib import Path

from pagewalk.guest.results import Outcome

_SYSCALLS = {"read": 0, "write": 1, "mmap": 9, "mprotect": 10, "munmap": 11, "mremap": 25}
_SYSCALLS |= {"mincore": 27, "madvise": 28, "msync": 26}
_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long


def _syscall(name, *args):
    words = [ctypes.c_ulong(arg) for arg in (_SYSCALLS[name], *args)]
    result = _libc.syscall(*words)
    if result == -1:
        return Outcome(None, errno.errorcode[ctypes.get_errno()])
    return Outcome(result, None)


def _copy(source, target):
    """Copies 8 bytes through a pipe, so that a bad address is an error and not a crash."""
    read_end, write_end = os.pipe()
    try:
        return (
            _syscall("write", write_end, source, 8).value == 8
            and _syscall("read", read_end, target, 8).value == 8
        )
    finally:
        os.close(read_end)
        os.close(write_end)


def call(function, *args):
    word = ctypes.c_uint64()
    refused = Outcome(None, "SIGSEGV")
    if function == "load":
        return Outcome(word.value, None) if _copy(args[0], ctypes.addressof(word)) else refused
    if function == "store":
        # Unlike an instruction, a copy can stop half-way, so first try it with the old bytes.
        word.value = args[1]
        stored = _copy(args[0], args[0]) and _copy(ctypes.addressof(word), args[0])
        return Outcome(0, None) if stored else refused
    if function == "mmap":
        args = (*args, *(2**64 - 1, 0)[len(args) - 4 :])
    return _syscall(function, *args)


def mappings(start, end):
    """(start, end, permissions) of each of Linux's VMAs that overlap the range."""
    found = []
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, permissions = line.split()[:2]
        low, high = (int(part, 16) for part in span.split("-"))
        if low < end and start < high:
            found.append((low, high, permissions[:3]))
    return found
