"""The `facegauge` command, and how its failures reach the user."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from facegauge import __version__
from facegauge.cli import (
    animal,
    calibrate,
    cast,
    demo,
    discover,
    doctor,
    embed,
    enroll,
    evaluate,
    export,
    identify,
    models,
    people,
    serve,
    visits,
    watch,
)
from facegauge.cli.output import printable
from facegauge.errors import FacegaugeError, UsageError

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,  # Rich would double the time to --help
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)

for command in (
    demo.demo,
    enroll.enroll,
    identify.identify,
    discover.discover,
    identify.verify,
    identify.gauge,
    embed.embed,
    watch.watch,
    people.people,
    people.rename,
    people.remove,
    people.forget,
    doctor.doctor,
    calibrate.calibrate,
    evaluate.evaluate,
    models.adopt,
    models.switch,
    export.export,
    animal.animal,
    serve.serve,
    visits.visits,
):
    app.command()(command)
app.command("import")(export.import_)
app.add_typer(cast.commands, no_args_is_help=True)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"facegauge {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Face matching whose numbers mean something. Start with `facegauge demo`."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exits with 0 when done, 1 when some input failed, and 2 on wrong usage."""
    # The work is spread over photos; idle BLAS threads would only spin beside it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # the default sweeps again and again during the imports
    atexit.register(gc.freeze)  # and once more on the way out
    # Pillow warns of odd metadata and of sizes that are within our own limit.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    try:
        app(arguments, prog_name="facegauge")
    except UsageError as error:
        _fail(str(error), 2)
    except FacegaugeError as error:
        _fail(str(error), 1)
    except MemoryError:
        _fail("out of memory; close other programs, or work on fewer or smaller files", 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    sys.exit(0)


def _fail(message: str, code: int) -> NoReturn:
    print("error:", "\n".join(map(printable, message.splitlines())), file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again on the way out, and print a second error
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(code)
