"""``verif score``, and the run that ``verif report`` shares with it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verif.cli.options import ScoringOptions, sharing
from verif.cli.plugins import load
from verif.errors import OptionError
from verif.output import printable

if TYPE_CHECKING:
    from verif.api import Result

Forecasts = Annotated[
    list[str] | None,
    typer.Argument(metavar="FORECAST", help="Paths, globs or NAME=PATH.", show_default=False),
]


@sharing
def command(
    context: typer.Context,
    forecasts: Forecasts = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Save the scores: .csv, .json or .nc."),
    ] = None,
    *,
    shared: ScoringOptions,
) -> None:
    """Score forecasts against observations."""
    from verif.api.saving import SUFFIXES

    with verified(context, forecasts, shared, output, SUFFIXES) as result:
        if output:
            result.save(output)


@contextmanager
def verified(
    context: typer.Context,
    forecasts: list[str] | None,
    shared: ScoringOptions,
    output: Path | None,
    suffixes: Sequence[str],
) -> Iterator["Result"]:
    """The result, for a command to write, while any cluster is still connected."""
    import verif
    from verif.cli.paths import check_output, inputs_of, sorted_out
    from verif.cli.startup import put_off_dask
    from verif.pair import saving

    put_off_dask()
    if not forecasts:
        raise OptionError("Name a forecast file, as in: verif score FORECAST --obs OBSERVATIONS")
    options = asdict(shared)
    load(options.pop("plugins"))
    forecasts, observed = sorted_out(forecasts, options.pop("obs") or [], context.obj or [])
    pairs, address = options.pop("pairs"), options.pop("scheduler")
    inputs = inputs_of(
        forecasts, [*observed, options.pop("options"), shared.crosswalk, shared.region]
    )
    check_output(output, suffixes, inputs)
    check_output(pairs, saving.SUFFIXES, [*inputs, *filter(None, [output])])
    with verif.scheduler(address):
        result = verif.verify(forecasts, observed or None, **options)
        yield result
        if pairs:
            saving.save_pairs(result.pairs, pairs)
        result.show()
    for path in filter(None, [output, pairs]):
        typer.echo(printable(f"Wrote {path}"))
