"""Files in, forecasts and observations out."""

from verif import registry
from verif.hooks import hookimpl
from verif.read.reader import Reader

__all__ = ["Reader"]


@hookimpl
def verif_readers() -> dict[str, Reader]:
    """Each module of ``verif.read.formats`` that has a ``READER``, by the module's name."""
    from verif.read import formats

    modules = registry.submodules(formats.__name__)
    return {m.__name__.rpartition(".")[2]: m.READER for m in modules if hasattr(m, "READER")}
