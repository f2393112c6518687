import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagewalk.errors import InputError
from pagewalk.language import evaluate, parse_line

NAMES = {"a": 0x2000, "p": 0x3000, "i": 2, "entry": 1 << 63 | 0x5000}
MINUS_ONE = 2**64 - 1
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1_000", 1000),
        ("0xFFff_0000", 0xFFFF0000),
        ("0X1b", 27),
        ("0b101", 5),
        ("16K", 16384),
        ("16kb", 16384),
        ("16 KiB", 16384),
        ("0x10k", 16384),
        ("3MB", 3 << 20),
        ("2g", 2 << 30),
        ("1TiB", 1 << 40),
        ("4096UL", 4096),
        ("1ULL << 63", 1 << 63),
        ("'A'", 65),
        ("'#'", 35),
        ("-1", MINUS_ONE),
        ("~0", MINUS_ONE),
        ("0xffffffffffffffff + 2", 1),
        ("1 + 2 * 3", 7),
        ("1 << 2 + 1", 8),
        ("6 & 3 | 8", 10),
        ("a - 4K - 4K", 0),
        ("-7 / 2", 2**64 - 3),
        ("(a - p) / 4K", MINUS_ONE),
        ("0xffffffffffffff00 / 256", 2**56 - 1),
        ("entry >> 12", 1 << 51 | 5),
        ("(a + 5) & ~(PAGE_SIZE - 1)", 0x2000),
        ("PTE_NX", 1 << 63),
        ("MAP_FAILED", MINUS_ONE),
        ("8 * sizeof(int)", 32),
        ("sizeof(unsigned long long) + sizeof(short int) + sizeof(char)", 11),
        ("sizeof(struct node *)", 8),
        ("(int *)a + 1", 0x2001),
        ("(void *) -1", MINUS_ONE),
        ("(a) * (i)", 0x4000),
        ("2 * sysconf(_SC_PAGESIZE) + getpagesize()", 12288),
        ("4 \u00d7 4K \u2212 1", 16383),
        ("1+" * 2000 + "1", 2001),
        ("(" * 64 + "1" + ")" * 64, 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_expression(text, value):
    assert evaluate(text, NAMES) == value


@pytest.mark.parametrize(
    "text",
    [
        "mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)",
        "mmap(0, 8192, PROT_READ | PROT_WRITE,\n\tMAP_PRIVATE | MAP_ANON, -1, 0);  // two pages",
        "(void) mmap(nullptr, 2 * 4096UL, 3, 0x22, \u20131, 0)",
        "\ufeffmmap(NULL,\u00a08K, 3, 0x22)\u200b\r\n",
        "mmap(NULL, 8192, 3, 0x22, -1, 0) = 0x7f159418c000",
        "12433 mmap(NULL, 8192, 3, 0x22, -1, 0) = -1 ENOMEM (Cannot allocate memory)",
        "[pid  123] 12:00:01.123456 mmap(NULL, 8192, 3, 0x22, -1, 0) = 0x7f00 <0.000012>",
        "7<ls>  12:00:01 (+  0.1) [   9] [00007f5b] mmap(NULL, 8192, 3, 34, -1, 0 <unfinished ...>",
        "mmap(NULL, 8192, 0x3 /* PROT_READ|PROT_WRITE */, 0x22 /* MAP_PRIVATE */, -1, 0)",
    ],
)
def test_one_call_however_it_is_written(text):
    assert parse_line(text, {}) == (None, "mmap", (0, 8192, 3, 0x22, MINUS_ONE, 0), None)


@pytest.mark.parametrize(
    "fd", ["3</lib/a, b (1).so>", "3</dev/zero<char 1:5>>", "3</memfd:#x>(deleted)", "3<TCP:[1]>"]
)
def test_descriptor_with_its_path(fd):
    assert parse_line(f"mmap(NULL, 1, 1, 2, {fd}, 0x7000) = 0x7f00", {}).args[4:] == (3, 0x7000)


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("x = load(a)", ("x", "load", (0x2000,), None)),
        ("const char *x = (char *) load(a);", ("x", "load", (0x2000,), None)),
        ("struct node *x = (struct node *)(load(a));", ("x", "load", (0x2000,), None)),
        ("Node *x = static_cast<Node *>(load(a));", ("x", "load", (0x2000,), None)),
        ("char *x = malloc(8 * sizeof(int));", ("x", "malloc", (32,), None)),
        ("free(0x2000) = <void>", (None, "free", (0x2000,), None)),
        ("mincore(0x2000, 8192, [1, 0]) = 0", (None, "mincore", (0x2000, 8192, MINUS_ONE), None)),
        ("7 mincore(a, 1M, [1, 0, ...]) = 0", (None, "mincore", (0x2000, 2**20, MINUS_ONE), None)),
        ("pte = pte(a)", ("pte", "pte", (0x2000, 1), None)),
        ("size_t size = 4K;", ("size", None, (), 4096)),
        ("#define SIZE (2 * 4K)", ("SIZE", None, (), 8192)),
        ("#define PAGE_SIZE 4096", (None, None, (), 4096)),
        ("const size_t PAGE_SIZE = 1UL << PAGE_SHIFT;", (None, None, (), 4096)),
        ("long PAGE_SIZE = sysconf(_SC_PAGESIZE);", (None, None, (), 4096)),
        ("#define MAP_FAILED ((void *) -1)", (None, None, (), MINUS_ONE)),
        ("void *x;", ("x", None, (), 0)),
        ("a -= 4K - 1", ("a", None, (), 0x1001)),
        ("a * i", (None, None, (), 0x4000)),
    ],
)
def test_binding(text, statement):
    assert parse_line(text, NAMES) == statement


@pytest.mark.parametrize(
    ("text", "column", "part"),
    [
        ("x = mmpa(0, 1, 2, 3)", 5, "Did you mean mmap("),
        ("mprotect(a, 4K, PROT_RAED)", 17, "Did you mean `PROT_READ`"),
        ("mprotect(a, 4K, PROT_REED)", 17, "Did you mean `PROT_READ`"),
        ("load(entyr)", 6, "Did you mean `entry`"),
        ("/* first */ load(zzz)", 18, "Unknown name `zzz`"),
        ("munmap(a)", 1, "2 arguments, not 1: munmap(addr, length)"),
        ("mmap(1, 2, 3, 4, 5, 6, 7)", 1, "4 to 6 arguments, not 7"),
        ("*p = 7;", 1, "`store(p, 7)`"),
        ("*(long *)(p + 8) = i + 1", 1, "`store(p + 8, i + 1)`"),
        ("x = *p", 5, "`load(p)`"),
        ("p[0]", 1, "`load(p)`"),
        ("p[i] = 'a'", 1, "`store(p + i, 'a')`"),
        ("load(a) = 7", 9, "assigned"),
        ("pte(a) = 0", 8, "assigned"),
        ("virt_to_phys(a) = 0x1000", 17, "assigned"),
        ("p->next = 3", 2, "no structures"),
        ("x = p.size", 6, "no structures"),
        ("p++", 2, "`p += 1`"),
        ("*p-- = 1", 3, "`p -= 1`"),
        ("load(a)\nload(p)", 9, "one statement"),
        ("mmap(0, 4K, 1, 2, fd, 0)", 19, "bind it first with `open`"),
        ("help", 1, "The calls are mmap"),
        ("#define PAGE_SIZE 8192", 9, "constant, 0x1000"),
        ("PAGE_SIZE = load(a)", 1, "constant"),
        ("PAGE_SIZE += 4096", 1, "constant"),
        ("char *x = valloc(8 * sizeof(int));", 11, "Use aligned_alloc"),
        ("vma_lock(a) = 1", 13, "assigned"),
        ("store(a, load(p))", 10, "a line: `x = load(p)`, then `store(a, x)`."),
        ("write_lock(vma_lock(a));", 12, "`l = vma_lock(a)`, then `write_lock(l);`."),
        ("x = load(a) + 1", 5, "`x2 = load(a)`, then `x = x2 + 1`."),
        ("i += load(a)", 6, "`x = load(a)`, then `i += x`."),
        (
            "set_pte(a, virt_to_phys(frames_alloc(0)) | PTE_PRESENT)",
            25,
            "`a2 = frames_alloc(0)`, then `p2 = virt_to_phys(a2)`, "
            "then `set_pte(a, p2 | PTE_PRESENT)`.",
        ),
        ("load(a", 7, "never closed"),
        ("load(a))", 8, "closes nothing"),
        ("munmap(a 4K)", 10, "comma"),
        ("load a", 6, "needs parentheses"),
        ("a = 1; p = 2", 8, "one statement"),
        ("if (munmap(a, 4K) == -1)", 1, "no `if`"),
        ("NULL = 1", 1, "constant"),
        ("2^12", 2, "1 << 12"),
        ("1.5G", 1, "not a whole number"),
        ("4Q", 1, "not a whole number"),
        ("010", 1, "octal"),
        ("0x1_0000_0000_0000_0000", 1, "64 bits"),
        ("16777216T", 1, "64 bits"),
        ("1 / (a - a)", 3, "zero"),
        ("1 << 1G", 3, "0 to 63"),
        ("__import__('os')", 12, ""),
        ("  // nothing", 1, "empty"),
        ("(" * 65 + "1" + ")" * 65, 65, "limit of 64"),
        ("1" + " " * 4096, None, "limit of 4 KiB"),
        ("1 #" + "\u00e9" * 2047, None, "limit of 4 KiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistake(text, column, part):
    with pytest.raises(InputError) as caught:
        parse_line(text, NAMES)
    assert part in caught.value.message
    assert caught.value.column == column


@pytest.mark.parametrize("text", ["load(a)", "x = 1"])
def test_an_expression_neither_calls_nor_binds(text):
    with pytest.raises(InputError):
        evaluate(text, NAMES)


WORDS = [*"()[]*,;=+-/|&~<>#'\"\\ \n0a", "load", "int", "sizeof", "4K", "/*", "*/", "<<", "\x1b"]


@seeded
@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(WORDS), max_size=12).map("".join)))
def test_any_text_gives_a_statement_or_one_printable_line(text):
    try:
        statement = parse_line(text, NAMES)
    except InputError as error:
        assert error.message.isprintable()
    else:
        assert all(0 <= word < 2**64 for word in (*statement.args, statement.value or 0))


def test_arithmetic_agrees_with_a_c_compiler(tmp_path):
    numbers = st.integers(0, MINUS_ONE).map(lambda n: f"{n:#x}UL")
    expressions = st.recursive(
        numbers,
        lambda inner: st.one_of(
            st.tuples(inner, st.sampled_from("+-*|&"), inner).map(" ".join),
            st.tuples(inner, st.integers(0, 63)).map(lambda pair: f"({pair[0]} << {pair[1]})"),
            st.tuples(numbers, st.integers(0, 63)).map(lambda pair: f"({pair[0]} >> {pair[1]})"),
            st.tuples(numbers, st.integers(1, 999)).map(lambda pair: f"({pair[0]} / {pair[1]})"),
            st.tuples(st.sampled_from("-~"), inner).map(lambda pair: f"{pair[0]}({pair[1]})"),
        ),
        max_leaves=10,
    )
    assertions = []

    @seeded
    @given(expressions)
    def collect(text):
        assertions.append(f'_Static_assert(({text}) == {evaluate(text, {})}UL, "");')

    collect()
    source = tmp_path / "check.c"
    source.write_text("\n".join(assertions))
    subprocess.run(["cc", "-w", "-fsyntax-only", source], check=True)
