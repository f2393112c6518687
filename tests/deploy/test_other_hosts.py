"""What is known to differ on other hosts, staged on Linux."""

import os
import subprocess
import sys

import pytest
from installing import run
from serving import eventually

SHARED_POSITIONS = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static int duplicate(const char* path) {
    int descriptor;
    return sscanf(path, "/dev/fd/%d", &descriptor) == 1 ? dup(descriptor) : -1;
}

int open64(const char* path, int flags, int mode) {
    int (*next)(const char*, int, int) = dlsym(RTLD_NEXT, "open64");
    int copy = duplicate(path);
    return copy < 0 ? next(path, flags, mode) : copy;
}

FILE* fopen64(const char* path, const char* mode) {
    FILE* (*next)(const char*, const char*) = dlsym(RTLD_NEXT, "fopen64");
    int copy = duplicate(path);
    return copy < 0 ? next(path, mode) : fdopen(copy, mode);
}
"""
BOOT_WITHOUT_MEMFD = """
import os
del os.memfd_create
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest
guest = Guest(MachineConfig())
print("booted", flush=True)
input()
"""
AS_ON_WINDOWS = """
import platform, sys
platform.system = lambda: "Windows"
sys.modules.update(dict.fromkeys(["fcntl", "pty", "resource", "termios"]))
from pagewalk.cli.main import main
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="It preloads a library.")
def test_a_machine_boots_and_leaves_no_file_where_dev_fd_shares_the_position_as_on_macos(tmp_path):
    library, temporary = tmp_path / "macos.so", tmp_path / "a, b"
    run(
        "gcc",
        "-D_GNU_SOURCE",
        "-shared",
        "-fPIC",
        "-xc",
        "-",
        "-o",
        library,
        input=SHARED_POSITIONS,
    )
    temporary.mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", BOOT_WITHOUT_MEMFD],
        env=os.environ | {"LD_PRELOAD": str(library), "TMPDIR": str(temporary)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline() == b"booted\n"
        process.kill()
    eventually(lambda: not any(temporary.iterdir()))


def test_windows_is_sent_to_wsl_before_anything_is_imported_that_it_lacks():
    result = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS], capture_output=True, text=True)
    assert result.returncode == 2 and "wsl --install" in result.stderr
