"""`pagewalk bench`: the papers' benchmarks, over cores and designs, and beside Linux."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from pagewalk.bench import figures
from pagewalk.bench.cases import PAGES, Wishes
from pagewalk.bench.linux_kernel import open_linux
from pagewalk.bench.rows import Row
from pagewalk.bench.run import USUAL_REPEATS, Run
from pagewalk.cli import options
from pagewalk.cli.output import complain, long_progress, say
from pagewalk.errors import InputError
from pagewalk.language.spelling import quote
from pagewalk.wire.schema import BENCHMARKS

Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME]...", show_default="all", help=f"{', '.join(BENCHMARKS)}."),
]
CoresOption = Annotated[
    list[str] | None,
    typer.Option(metavar="N,N", show_default="1, 2 and up to the host's CPUs", help="Core counts."),
]
SystemsOption = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", show_default="all", help="superblocks, global, tuned and linux."),
]
PagesOption = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        show_default=f"{PAGES['bulk-mmap']} in bulk-mmap; each benchmark has its own",
        help="Pages for each core; or those of the tree or region.",
    ),
]
RepeatsOption = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=1000,
        metavar="N",
        show_default=f"{USUAL_REPEATS}, or fewer if they are slow",
        help="Timed passes.",
    ),
]
WarmupsOption = Annotated[
    int, typer.Option(min=0, max=1000, metavar="N", help="Passes before those.")
]
InstructionsOption = Annotated[
    bool, typer.Option(help="On one core, also count instructions, on a machine of its own.")
]
PlotsOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save each plot there as an SVG.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print a list of rows, with raw samples.")]


def bench(
    names: Names = None,
    linux_kernel: options.LinuxKernelOption = None,
    cores: CoresOption = None,
    systems: SystemsOption = None,
    pages: PagesOption = None,
    repeats: RepeatsOption = None,
    warmups: WarmupsOption = Wishes.warmups,
    instructions: InstructionsOption = True,
    plots: PlotsOption = None,
    as_json: JsonOption = False,
    set_values: options.SetOption = None,
    app: options.AppOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: options.OsvKernelOption = None,
) -> None:
    """Time the kernel's calls over cores and designs, and beside Linux."""
    run = Run(
        Wishes(
            benchmarks=_words(names),
            systems=_words(systems),
            cores=[_number(word) for word in _words(cores)],
            pages=pages,
            repeats=repeats,
            warmups=warmups,
            counts_instructions=instructions,
            machine=options.configure(set_values, app),
            accel=accel,
            linux=open_linux(linux_kernel) if linux_kernel else None,
            osv=options.inside_osv(osv_kernel),
        )
    )
    if plots:
        _make_folder(plots)
    try:
        with long_progress("Passes", run.total) as show:
            for done, _ in enumerate(run):
                show(done)
    finally:  # what was measured before a failure is still good
        run.stop()
        if run.rows:
            _report(run.rows, plots, as_json=as_json)


def _words(given: list[str] | None) -> list[str]:
    return re.findall(r"[^\s,\[\]]+", " ".join(given or ()))


def _number(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", word):
        raise InputError(f"--cores takes whole numbers, such as 1,2,8, and not {quote(word)}.")
    return int(word)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--plots {folder} cannot be made a folder: {error.strerror}.") from None


def _report(rows: list[Row], folder: Path | None, *, as_json: bool) -> None:
    sections = list(figures.sections(rows))
    if as_json:
        print(json.dumps([row.model_dump() for row in rows]))
    else:
        for section in sections:
            for line in [*str(section.table).splitlines(), ""]:
                say(line)
        say(figures.setting(rows))
    for remark in figures.remarks(rows):
        (complain if as_json else say)(remark)
    if folder:
        _save_plots(sections, folder)


def _save_plots(sections: list[figures.Section], folder: Path) -> None:
    for section in sections:
        for number, plot in enumerate(section.plots, 1):
            path = folder / f"{section.benchmark}-{number}.svg"
            try:
                plot.save(path)
            except OSError as error:
                raise InputError(f"{path} cannot be written: {error.strerror}.") from None
