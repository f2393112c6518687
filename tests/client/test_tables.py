"""Tables, sweeps and plots, and that the client stands alone."""

import csv
import io
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pagewalk
from pagewalk import Table

RESULTS = Table(
    {"size": ["1G", "2M", "2M", "1G"], "fit": ["first", "first", "best", "best"]}
    | {"holes": [4, 9, 7, None], "hole_bytes": [2**30, 4096, 1536, 0]}
)


def test_a_table_is_sorted_grouped_and_pivoted():
    assert RESULTS.sort("size", "holes")["holes"] == [7, 9, 4, None]
    assert RESULTS.group("fit", holes=sum, runs=("size", len)).rows == [
        {"fit": "first", "holes": 13, "runs": 2},
        {"fit": "best", "holes": 7, "runs": 2},
    ]
    assert RESULTS.pivot("size", "fit", "holes")[1] == {"size": "2M", "first": 9, "best": 7}
    assert RESULTS.filter(fit="first").derive(twice=lambda r: 2 * r["holes"])["twice"] == [8, 18]
    assert str(RESULTS.select("hole_bytes")).split()[2:] == ["1G", "4K", "1.5K", "0"]
    with pytest.raises(KeyError, match="There are: size, fit"):
        RESULTS["hole"]


def test_a_sweep_has_a_row_for_each_result_and_names_the_point_that_fails():
    table = pagewalk.sweep(lambda a, b: [{"n": a}] * b, a=range(2), b=[1, 2])
    assert (table["a"], table["b"]) == ([0, 0, 0, 1, 1, 1], [1, 2, 2, 1, 2, 2])
    with pytest.raises(ZeroDivisionError, match="at a=0"):
        pagewalk.sweep(lambda a: 1 / a, a=[1, 0])
    with pytest.raises(ValueError, match="both a parameter and a result"):
        pagewalk.sweep(lambda calls: {"calls": calls + 1}, calls=[1])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('=+-@ \t\r\n,"<b>$\x1bé漢')), st.integers(-(2**64), 2**64))
def test_text_stays_text_and_numbers_exact(text, number):
    table = Table([{"name": text, "n": number}], title=text)
    _, (name, n) = csv.reader(io.StringIO(table.to_csv(), newline=""))
    assert name in (text, f"'{text}") and not name.lstrip().startswith(tuple("=+-@"))
    assert int(n) == number
    assert "<b>" not in table._repr_html_() and "\x1b" not in str(table)


@pytest.mark.parametrize("kind", ["bar", "line", "dot"])
def test_a_plot_is_printed_once_and_saved_with_its_legend(kind, tmp_path, capsys):
    plot = RESULTS.plot("size", "holes", color="fit", kind=kind, title="$1 & <$2>")
    pagewalk.show(plot)
    assert capsys.readouterr().out.count("$1 & <$2>") == 1
    plot.save(tmp_path / "plot.svg")
    texts = set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert {"$1 & <$2>", "first", "best", "holes", "1G"} <= texts


def test_the_pages_archive_needs_only_the_standard_library(server, tmp_path):
    (tmp_path / "client.zip").write_bytes(server.http.get("/api/client.zip").content)
    script = (
        "import sys; sys.path.insert(0, 'client.zip'); import pagewalk, pagewalk.client.browser\n"
        f"pagewalk.connect('{server.url}/?token={server.token}')\n"
        "with pagewalk.Machine(cores=1) as m: print(m.load(m.map(4096)), pagewalk.__file__)"
    )
    printed = subprocess.check_output([sys.executable, "-IS", "-c", script], cwd=tmp_path)
    assert printed == b"0 client.zip/pagewalk/__init__.py\n"
