"""Numbers and text from the cells of a table, however they were typed."""

import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from verif.audit import Audit
from verif.errors import ReadError
from verif.kinds.forecast import Array
from verif.read.names import listed

_WORDS = "na n/a #n/a nan null none nat missing - -- . ? #div/0! #value! #ref! #num!"
NO_VALUE = ("", *_WORDS.split())
_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:{0}\d{{3}})+(?:{1}\d*)?"


def where(column: pd.Series | pd.DataFrame, position: Any) -> str:
    """The place of a row in its file, for a message."""
    return f"{column.index.name or 'row'} {column.index[int(position)]}"


def distinct(column: pd.Series) -> tuple[Array, pd.Series]:
    """The column's different values as trimmed text, and each row's among them, or -1."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, values = pd.factorize(column)
    if values.dtype.kind == "f" and (values % 1 == 0).all() and (abs(values) < 2**53).all():
        values = values.astype(np.int64)
    return codes, pd.Series(values.astype(str), dtype="string").str.strip()


def converted(column: pd.Series, convert: Callable[[pd.Series], Array], what: str) -> Array:
    """Convert each different value once. A value that gives nothing is an error."""
    codes, texts = distinct(column)
    given = ~texts.str.lower().isin(NO_VALUE).to_numpy(bool)
    given &= np.bincount(codes + 1, minlength=len(texts) + 1)[1:] > 0
    values = pd.Series(convert(texts[given]), index=np.flatnonzero(given))
    if values.isna().any():
        row = np.isin(codes, values.index[values.isna()]).argmax()
        raise ReadError(
            f"{where(column, row)} has {texts[codes[row]][:40]!r} in the column {column.name!r}, "
            f"which is not {what}. Correct it, or leave the cell empty."
        )
    return values.reindex(range(len(texts) + 1)).to_numpy()[codes]


def numbers(column: pd.Series) -> Array:
    """A column as floating-point numbers."""
    if column.dtype.kind in "fiub":
        return column.to_numpy(np.float32 if column.dtype == "float32" else float, na_value=np.nan)
    return converted(column, lambda texts: _numbers(texts, column), "a number")


def is_numeric(column: pd.Series) -> bool:
    """Whether a column mostly holds numbers."""
    if column.dtype.kind in "fiubMm":
        return column.dtype.kind in "fiub" and bool(column.notna().any())
    texts = distinct(column)[1].head(1000).str.lower()
    texts = texts[~texts.isin(NO_VALUE)].replace(_TRUTHS)
    numeric = texts.str.fullmatch("[+\u2212-]?[\\d.,' \u00a0\u202f]*\\d\\.?(e[+-]?\\d+)? ?%?")
    return bool(2 * numeric.sum() > len(texts))


def text(column: pd.Series) -> Array:
    """A column as trimmed text, with nothing for an empty cell."""
    codes, texts = distinct(column)
    texts = texts.str.normalize("NFC").str.replace("\u00a0", " ").str.strip(" \0")
    return np.append(texts.to_numpy(object), "")[codes]


def folded(name: str) -> str:
    """A name without its letter case or a last full stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def names(column: pd.Series, audit: Audit) -> Array:
    """A column of names. Those that differ only by letter case or a full stop are one."""
    codes, spellings = pd.factorize(column, use_na_sentinel=False)
    own = pd.Series(text(pd.Series(spellings)), dtype=object)
    first = own.groupby(own.map(folded)).transform("first")
    if (changed := own != first).any():
        pairs = listed(own[changed] + " = " + first[changed], 4)
        audit.assumed(f"that these values of {column.name} are the same: {pairs}")
    return first.to_numpy(object)[codes]


def labels(column: pd.Series) -> Array:
    """A column as numbers, if that loses nothing such as a leading zero, or else as text."""
    if column.dtype.kind in "fiubM" and isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    if is_numeric(column) and not distinct(column)[1].str.match(r"0\d|[A-Za-z]{4,}").any():
        try:
            return whole(numbers(column))
        except ReadError:
            pass
    return text(column)


def whole(values: Array) -> Array:
    """Numbers as integers, if they all are."""
    exact = values.dtype.kind == "f" and (np.abs(values) < 2**53).all()
    return values.astype(np.int64) if exact and (values == np.floor(values)).all() else values


def _numbers(texts: pd.Series, column: pd.Series) -> Array:
    texts = texts.str.lower().replace(_TRUTHS).str.replace("\u2212", "-")
    spaced = texts.str.fullmatch(_GROUPED.format("[' \u00a0\u202f]", "[.,]"))
    texts = texts.mask(spaced, texts.str.replace("[' \u00a0\u202f]", "", regex=True))
    decimal = _decimal_mark(texts, column)
    group = "," if decimal == "." else "."
    grouped = texts.str.fullmatch(_GROUPED.format(f"[{group}]", f"[{decimal}]"))
    texts = texts.mask(grouped, texts.str.replace(group, "")).str.replace(decimal, ".")
    percent = texts.str.endswith("%").to_numpy(bool)
    texts = texts.str.rstrip(" %")
    valid = texts.str.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
    return texts.where(valid, "nan").to_numpy(object).astype(float) / np.where(percent, 100, 1)


def _decimal_mark(texts: pd.Series, column: pd.Series) -> str:
    commas = texts[texts.str.contains(",", regex=False)]
    if not commas.str.fullmatch(_GROUPED.format(",", "[.]")).all():
        return ","
    if commas.empty or texts.str.contains(r"\.|,.*,").any():
        return column.attrs.get("decimal", ".") if commas.empty else "."
    if "decimal" not in column.attrs:
        raise ReadError(
            f"the comma in {commas.iloc[0]!r}, in the column {column.name!r}, may mark decimals "
            "or thousands. Save the file without thousands separators, or with decimal points."
        )
    return column.attrs["decimal"]
