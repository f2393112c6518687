"""What the compiler refuses, what it may not read, and sources as people save them."""

import json
import subprocess
import sys

import pytest
from applications import HEADER, LAZY, build
from serving import ok, pagewalk, refused

from pagewalk.builds.application import Source
from pagewalk.guest.assets import EXAMPLES, KERNEL

SECRET = "kept-from-the-compiler"


def test_all_of_the_compilers_errors_come_back_with_their_places(server):
    lines = [f"int f{n}(void) {{ return missing{n}; }}" for n in range(30)]
    reply = build(server, "\n".join([HEADER.strip(), *lines]))
    body = reply.json()
    assert (reply.status_code, body["line"], body["column"]) == (400, 2, 23)
    assert body["message"].startswith("mine.c, line 2: use of undeclared identifier 'missing0'")
    assert [each["line"] for each in body["diagnostics"]] == list(range(2, 32))
    assert "int f29(void) { return missing29; }" in body["output"]


@pytest.mark.parametrize(
    ("source", "line", "advice"),
    [
        ('#include <stdio.h>\nvoid f(int n) { printf("%d", n); }', 3, "Show values with probe()"),
        ("long f(long n) { return n * 1.5; }", 2, "no floating point"),
        ("int munmap(void* a, size_t n) { return 0; }", 2, "name yours `app_munmap`"),
        ("int app_munmap(long a) { return 0; }", 2, "conflicting types"),
        ("static char big[1 << 20]; char f(int i) { return big[i]; }", None, "480 KiB"),
        ("char f(int i) { char big[20000] = {}; return big[i]; }", 2, "8 KiB of locals"),
        ('void f(void) { probe("At {adress}", 1); }', 2, "{address}"),
        ('void f(void) { probe("A"); probe("B"); }', 2, "one probe"),
    ],
)
def test_what_the_kernel_cannot_take_is_explained(server, source, line, advice):
    body = build(server, HEADER + source).json()
    assert advice in body["message"] and body["line"] == line
    assert body["output"]


@pytest.mark.parametrize(
    "source",
    [
        '#include "{path}"',
        '#include "{upwards}"',
        "#include <{upwards}>",
        'char text[] = {{\n#embed "{path}"\n}};',
        '#if __has_include("{path}")\nint seen;\n#else\n#error unseen\n#endif',
        '__asm__(".incbin \\"{path}\\"");',
        'void f(void) {{ __asm__(".incbin \\"{path}\\""); }}',
    ],
)
def test_a_source_cannot_read_the_hosts_files(server, tmp_path, source):
    path = tmp_path / "private.h"
    path.write_text(f'const char* secret = "{SECRET}";\n')
    reply = build(server, source.format(path=path, upwards="../" * 20 + str(path)))
    assert reply.status_code == 400 and SECRET not in reply.text


def test_no_request_and_no_upload_names_a_file_of_the_host(server, tmp_path):
    (tmp_path / "local.c").write_text("int f(void) { return 1; }")
    header = {"format": "pagewalk-journal", "version": 1}
    for keys in ({"app": str(tmp_path / "local.c")}, {"kernel": str(KERNEL)}):
        scenario = json.dumps({"machine": keys, "steps": ["owner(0)"]})
        for reply in (server.http.post("/api/machines", json=keys), server.upload("s", scenario)):
            assert "opens no file" in refused(reply, 400)
    journal = json.dumps(header | {"machine": {"app": str(tmp_path / "local.c")}})
    assert "opens no file" in refused(server.upload("j", journal), 400)
    assert "256 KiB" in refused(build(server, "/" * 300_000), 400)
    assert "ends in .c" in refused(build(server, "", "notes.txt"), 400)
    assert list(server.temporary.iterdir()) == []


def test_a_source_is_the_same_however_it_was_saved(server):
    text = LAZY.read_text()
    crlf = text.replace("\n", "\r\n")
    saved = [crlf.encode(), crlf.encode("utf-8-sig"), crlf.encode("utf-16"), f"{text}\x1a".encode()]
    assert {Source.of("a.c", data).key for data in saved} == {Source.of("a.C", text).key}
    assert "é" in Source.of("a.c", "// é".encode("cp1252")).text
    assert ok(build(server, "", "-my first; $(app).c"))["name"] == "my-first-app.c"


def test_the_command_prints_the_compilers_whole_output(tmp_path):
    (tmp_path / "bad.c").write_text("int f(void) {\n  return one;\n}\nint g(void) { return two; }")
    result = pagewalk("run", "--app", tmp_path / "bad.c", EXAMPLES / "first-mapping.yaml")
    assert result.returncode == 2
    assert "bad.c:2:10: error" in result.stderr and "return two; }" in result.stderr
    missing = pagewalk("serve", "--app", tmp_path / "absent.c")
    assert missing.returncode == 2 and "absent.c: No such file" in missing.stderr


@pytest.mark.long
def test_an_installed_copy_compiles_and_steps_an_application(installed, tmp_path):
    (tmp_path / "my table.c").write_text(LAZY.read_text())
    (tmp_path / "s.yaml").write_text(
        "steps: ['t = make_table(1M)', {do: 'square(t, 999)', expect: 998001}]"
    )
    code = f"import sys; sys.path.insert(0, {str(installed)!r}); import pagewalk.cli.main as m; "
    code += f"assert m.__file__.startswith({str(installed)!r}); m.main()"
    command = [sys.executable, "-c", code, "run", "--app", "my table.c", "s.yaml", "--trace", "t"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    header, *lines = map(json.loads, (tmp_path / "t").read_text().splitlines())
    (step,) = [each for each in lines if each.get("probe") == "app_probe"]
    assert header["application"]["probes"][str(step["line"])]["title"] == "Fill the page"
