"""Numbers that stand for no value: codes, and those outside a declared range."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import xarray as xr

from verif.audit import Audit
from verif.kinds.forecast import Array
from verif.read.contents import Contents, Reading

LOW_CODES = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999, -32767, -32768)
HIGH_CODES = (999.9, 9999, 9999.9, 99999, 32767)
HUGE = 1e19
"""Beyond this lie the fill values of NetCDF, CMIP and GrADS, and no measurement."""
_APART = 0.75
"""A conventional code is taken for one only if no other value reaches this share of it."""
_STALE_SHARE = 0.05
_MOST_FLAGS = 10
_SAMPLE_BOXES = 8
_BOX_VALUES = 2**16

Limits = tuple[float, float]
Codes = list[np.float32]


def without_codes(
    values: Array, declared: Sequence[float] = (), conventional: Callable[[], Codes] | None = None
) -> tuple[Array, dict[float, int]]:
    """Values with NaN for missing-value codes, and how often each code was found.

    For a part of a variable, ``conventional`` gives the verdict on the whole, if it is needed.

    >>> without_codes(np.array([3.0, -999, 5]))
    (array([ 3., nan,  5.]), {-999.0: 1})
    >>> without_codes(np.array([-1200.0, -999, 5]))[1]
    {}
    """
    if not values.size or values.dtype.kind not in "fi":
        return values, {}
    low, high = _extremes(values)
    masks = _plain_codes(values, declared, low, high)
    codes: Codes = []
    if conventional and (low <= max(LOW_CODES) or high >= int(min(HIGH_CODES))):
        codes = conventional()
    elif not conventional and (masks or _is_among(low, LOW_CODES) or _is_among(high, HIGH_CODES)):
        codes = _isolated(values, masks)
    met = [code for code in codes if low - 0.01 <= code <= high + 0.01]
    masks += [values.astype(np.float32, copy=False) == code for code in met]
    if not masks or not (coded := reduce(np.logical_or, masks)).any():
        return values, {}
    found, counts = np.unique(values[coded], return_counts=True)
    cleaned = np.where(coded, np.nan, values.astype(np.result_type(values, np.float32), copy=False))
    return cleaned, dict(zip(found.tolist(), counts.tolist(), strict=True))


def conventional_codes(values: Array, declared: Sequence[float]) -> Codes:
    """The conventional codes that, among values like these, can only stand for none."""
    return _isolated(values, _plain_codes(values, declared, *_extremes(values)))


def _plain_codes(values: Array, declared: Sequence[float], low: float, high: float) -> list[Array]:
    """Where the declared codes and the huge values are. Most blocks have none, by their range."""
    codes = np.array(declared, np.result_type(values, np.float32))
    masks = [values == code for code in codes if low <= code <= high]
    return [*masks, np.abs(values) >= HUGE] if max(-low, high) >= HUGE else masks


def _extremes(values: Array) -> Limits:
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _is_among(value: float, codes: Sequence[float]) -> bool:
    return abs(value) < HUGE and np.float32(value) in np.array(codes, np.float32)


def _isolated(values: Array, ignored: list[Array]) -> Codes:
    """The conventional codes that lie well beyond all other values."""
    rest = np.where(reduce(np.logical_or, ignored), 0, values) if ignored else values
    rest = rest.astype(np.float32)
    found = []
    for extreme, codes in ((np.fmin, LOW_CODES), (np.fmax, HIGH_CODES)):
        while _is_among(last := extreme.reduce(rest, axis=None, initial=0), codes):
            rest[rest == last] = 0
        found += [np.float32(code) for code in codes if abs(code) * _APART > abs(last)]
    return found


def cleaned(values: Array, name: object, reading: Reading) -> Array:
    """Values without their missing-value codes, which the reading counts."""
    values, found = without_codes(values, reading.missing)
    reading.codes.update({(code, str(name)): count for code, count in found.items()})
    return values


def settled(pieces: list[Contents], reading: Reading) -> list[Contents]:
    """An archive's pieces, with a code that was plain in one file missing in all, and audited.

    In the file with the flood, 9999 does not stand apart, and yet it means what it does elsewhere.
    """
    codes = {code for code, _ in reading.codes if _is_among(code, LOW_CODES + HIGH_CODES)}

    def without(array: xr.DataArray) -> xr.DataArray:
        if array.chunks:
            return array
        for code in codes:
            if (coded := array.to_numpy().astype(np.float32, copy=False) == np.float32(code)).any():
                reading.codes[code, str(array.name)] += int(coded.sum())
                array = array.copy(False, np.where(coded, np.nan, array))
        return array

    if codes and len(pieces) > 1:
        pieces = [piece.map(without) for piece in pieces]
    for (code, name), count in reading.codes.items():
        reading.audit.converted(f"{count:,} of the code {code:g} in {name} to missing")
    reading.codes.clear()
    return pieces


def without_declared(array: xr.DataArray, codes: Sequence[float]) -> xr.DataArray:
    """An array with NaN for the codes given, and as lazy as it was."""
    if not len(codes):
        return array
    return array.where(~array.isin(np.array(codes, np.result_type(array.dtype, np.float32))))


def trusted_range(array: xr.DataArray, audit: Audit) -> Limits | None:
    """A variable's valid range, unless it is stale. The blocks that it is read in play no part.

    A range outlives a change of units or to anomalies. Many different values then lie outside it.
    """
    if (limits := _valid_range(array)) is None:
        return None
    some = sample(array.variable)
    outside = some[(some < limits[0]) | (some > limits[1])]
    known = np.count_nonzero(~np.isnan(some))
    if len(outside) > _STALE_SHARE * known and len(np.unique(outside)) > _MOST_FLAGS:
        audit.assumed(f"that the valid range of {array.name}, which many break, is stale")
        return None
    return limits


def sample(variable: xr.Variable) -> Array:
    """Boxes along the diagonal, which span every dimension and touch few of a file's chunks."""
    if variable.size <= _SAMPLE_BOXES * _BOX_VALUES:
        return variable.to_numpy().ravel()
    box = np.array(variable.shape)
    while math.prod(box.tolist()) > _BOX_VALUES:
        box[box.argmax()] //= 2
    corners = np.linspace(0, variable.shape - box, _SAMPLE_BOXES).astype(int)
    return np.ravel([variable[tuple(map(slice, at, at + box))].to_numpy() for at in corners])


def _valid_range(array: xr.DataArray) -> Limits | None:
    """The limits of a variable's values, if it declares any (CF conventions, section 2.5.1)."""
    attrs, stored = array.attrs, array.encoding
    ends = np.ravel(attrs.get("valid_range", [attrs.get("valid_min"), attrs.get("valid_max")]))
    given = [isinstance(end, int | float | np.number) for end in ends]
    if len(ends) != 2 or not any(given):
        return None
    limits = np.where(given, ends, [-np.inf, np.inf]).astype(float)
    # The limits of packed values are packed too, though some providers give them as floats.
    packed = {"scale_factor", "add_offset"} & stored.keys()
    if packed and isinstance(ends[given][0], int | np.integer):
        wider = limits + np.array([-0.5, 0.5])
        limits = np.sort(wider * stored.get("scale_factor", 1) + stored.get("add_offset", 0))
    low, high = limits.tolist()
    return (low, high) if low < high else None


def within(values: Array, limits: Limits | None) -> tuple[Array, int]:
    """Values with NaN outside their valid range, and how many were."""
    if limits is None:
        return values, 0
    outside = (values < limits[0]) | (values > limits[1])
    count = int(np.count_nonzero(outside))
    return (np.where(outside, np.nan, values) if count else values), count
