"""Compiles an application and links it into a kernel, with the clang and lld of `ziglang`.

The source may be someone else's, in a journal, so it must not be able to read the host's files.
The compiler sees only its own headers and the source's folder, and takes no inline assembly, whose
`.incbin` would get round that.
"""

import json
import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pagewalk.builds import archive
from pagewalk.builds.application import CompileError, Diagnostic, Source
from pagewalk.builds.build import Build
from pagewalk.builds.diagnostics import from_compiler, from_linker, spell
from pagewalk.errors import MachineError

SECONDS = 60
HEADER = "guest/apps/pagewalk.h"

_SCRIPTS = ("agent/application/application.ld", "guest/platform/x86/kernel.ld")
_OUTPUT_LIMIT = 2**20
# Files of 32 MiB at most and 4 GiB of memory, where the host can limit that.
_WITHIN_LIMITS = ("/bin/sh", "-c", 'ulimit -f 65536; ulimit -v 4194304 2>/dev/null; exec "$@"', "-")
_FLAGS = (
    *("-target", "x86_64-linux-musl", "-O0", "-g", "-fdebug-compilation-dir=.", "-D_GNU_SOURCE"),
    *("-Wall", "-Wno-unused-function", "-ferror-limit=0", "-fspell-checking"),
    *("-fno-color-diagnostics", "-fno-gnu-inline-asm", "-isystem", "include"),
    # As for the kernel: exceptions arrive on the running stack, and save no vector registers.
    *("-mcmodel=kernel", "-mno-red-zone", "-mno-sse", "-mno-sse2", "-mno-mmx"),
    *("-Xclang", "-target-feature", "-Xclang", "+soft-float"),
    *("-fno-pic", "-fno-omit-frame-pointer", "-fforce-dwarf-frame", "-fno-stack-protector"),
    *("-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-fno-sanitize=undefined"),
    # A frame that is larger could jump over the check of the stack.
    *("-Wframe-larger-than=8448", "-Werror=vla", "-Werror=alloca"),
    # For agent/application/instrumentation.cc. Only the sanitizer's calls are wanted.
    *("-Xclang", "-fsanitize-coverage-type=3", "-Xclang", "-fsanitize-coverage-trace-pc"),
    *("-Xclang", "-fsanitize-coverage-no-prune", "-Xclang", "-fsanitize=kernel-address"),
    *("-Xclang", "-fsanitize-recover=kernel-address"),
    *("-mllvm", "-asan-instrumentation-with-call-threshold=0", "-mllvm", "-asan-stack=0"),
    *("-mllvm", "-asan-globals=0", "-mllvm", "-asan-kernel-mem-intrinsic-prefix"),
    *("-mllvm", "-asan-opt-same-temp=0"),
)
# Without its line, a function's first check is part of the prologue. gdb would otherwise stop
# there, before the arguments are in their places.
_FIRST_CHECK = re.compile(
    rb"(?m)^(define .*\n(?:.* alloca .*\n|\w+:\n)*+"
    rb"  call void @__sanitizer_cov_trace_pc\(\)[^,\n]*).*"
)
_BACK_END = (
    *("clang", "-target", "x86_64-linux-musl", "-O0", "-c", "-Wno-override-module"),
    *("-mcmodel=kernel", "-fno-pic", "-fforce-dwarf-frame", "-fno-color-diagnostics"),
    "-Werror=frame-larger-than",
)
_C_FLAGS = ("cc", "-x", "c", "-std=gnu23")
_CXX_FLAGS = (
    *("c++", "-x", "c++", "-std=gnu++23", "-fno-exceptions", "-fno-rtti"),
    *("-fno-threadsafe-statics", "-fno-c++-static-destructors", "-fno-sized-deallocation"),
    *("-U_LIBCPP_HARDENING_MODE", "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE"),
    "-gomit-unreferenced-methods",
)


def find_zig() -> Path:
    package = find_spec("ziglang")
    if package is None or package.origin is None:
        cause = "An application needs a compiler. Install it with `pip install ziglang`."
        raise MachineError(cause, kind="missing")
    return Path(package.origin).resolve().with_name("zig")


def link(source: Source, kernel: Build) -> tuple[bytes, str]:
    """The image, and the compiler's warnings. Raises CompileError."""
    with tempfile.TemporaryDirectory(prefix="pagewalk-") as name:
        folder = Path(name).resolve()
        warnings = _compile(source, kernel, folder)
        (folder / archive.OBJECT).write_bytes(kernel.members[archive.OBJECT])
        for script in _SCRIPTS:
            (folder / Path(script).name).write_bytes(kernel.sources[script])
        entry = "pvh_entry_physical" if kernel.name == "kernel.elf" else "start_inside_osv"
        arguments = [
            *("ld.lld", *(f"--script={Path(script).name}" for script in _SCRIPTS)),
            *(f"--entry={entry}", "--build-id=none", "--no-dependent-libraries", "--error-limit=0"),
            *(archive.OBJECT, "application.o", "-o", "linked.elf"),
        ]
        is_linked, output = _run(arguments, folder, folder, source)
        if not is_linked:
            found = from_linker(output, source)
            whole = warnings + spell(found, source) + output
            raise CompileError(source.name, whole, [*found, *from_compiler(warnings, source)])
        return (folder / "linked.elf").read_bytes(), warnings


def _compile(source: Source, kernel: Build, folder: Path) -> str:
    visible = folder / "visible"
    (visible / "include").mkdir(parents=True)
    (visible / "include" / "pagewalk.h").write_bytes(kernel.sources[HEADER])
    (visible / source.name).write_text(source.text, encoding="utf-8")
    roots = [
        {"name": str(root), "type": "directory-remap", "external-contents": str(root)}
        for root in (visible, find_zig().with_name("lib"))
    ]
    overlay = {"version": 0, "redirecting-with": "redirect-only", "use-external-names": False}
    (folder / "overlay.json").write_text(json.dumps(overlay | {"roots": roots}), encoding="utf-8")
    code = folder / "application.ll"
    arguments = [
        *(_C_FLAGS if source.is_c else _CXX_FLAGS),
        *(*_FLAGS, "-ivfsoverlay", str(folder / "overlay.json")),
        *("-S", "-emit-llvm", "-Wno-unused-command-line-argument", source.name, "-o", str(code)),
    ]
    is_compiled, output = _run(arguments, visible, folder, source)
    if is_compiled:
        code.write_bytes(_FIRST_CHECK.sub(rb"\1", code.read_bytes()))
        is_compiled, more = _run([*_BACK_END, code.name], folder, folder, source)
        output += more
    output = re.sub(rf"\S*{re.escape(find_zig().parent.name)}/lib/", "", output)
    if is_compiled:
        return output
    found = from_compiler(output, source)
    if not any(each.severity == "error" for each in found):
        found.append(Diagnostic("error", None, None, "The compiler gave up. Simplify the source."))
    raise CompileError(source.name, output or spell(found, source), found)


def _run(arguments: list[str], within: Path, scratch: Path, source: Source) -> tuple[bool, str]:
    # No variable of the host's may add a folder of headers.
    environment = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(scratch))
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [*_WITHIN_LIMITS, str(find_zig()), *arguments],
            cwd=within,
            env=environment | {"TMPDIR": str(scratch)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,
        )
        try:
            process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            cause = f"It takes more than {SECONDS} s to compile. Simplify its templates or macros."
            found = [Diagnostic("error", None, None, cause)]
            raise CompileError(source.name, spell(found, source), found) from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        log.seek(0)
        return process.returncode == 0, log.read(_OUTPUT_LIMIT).decode(errors="replace")
