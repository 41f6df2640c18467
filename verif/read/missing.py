"""Numbers that stand for no value: codes, and those outside a declared range."""

import math
from collections.abc import Sequence

import numpy as np
import xarray as xr

from verif.audit import Audit
from verif.kinds.forecast import Array
from verif.read.contents import Reading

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


def without_codes(values: Array, declared: Sequence[float] = ()) -> tuple[Array, dict[float, int]]:
    """Values with NaN for missing-value codes, and how often each code was found.

    >>> without_codes(np.array([3.0, -999, 5]))
    (array([ 3., nan,  5.]), {-999.0: 1})
    >>> without_codes(np.array([-1200.0, -999, 5]))[1]
    {}
    """
    if not values.size or values.dtype.kind not in "fi":
        return values, {}
    precision = np.result_type(values, np.float32)
    low, high = _extremes(values)
    masks = [values == code for code in np.array(declared, precision) if low <= code <= high]
    if max(-low, high) >= HUGE:
        masks.append(np.abs(values) >= HUGE)
    if not (masks or _is_among(low, LOW_CODES) or _is_among(high, HIGH_CODES)):
        return values, {}
    coded = np.logical_or.reduce(masks) if masks else np.zeros(values.shape, bool)
    rest = np.where(coded, np.float32(0), values).astype(np.float32, copy=False)
    for mask in (*_isolated(rest, np.fmin, LOW_CODES), *_isolated(rest, np.fmax, HIGH_CODES)):
        coded = coded | mask
    if not coded.any():
        return values, {}
    found, counts = np.unique(values[coded], return_counts=True)
    cleaned = np.where(coded, np.nan, values.astype(precision, copy=False))
    return cleaned, dict(zip(found.tolist(), counts.tolist(), strict=True))


def _extremes(values: Array) -> Limits:
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _is_among(value: float, codes: Sequence[float]) -> bool:
    return np.float32(value) in np.array(codes, np.float32)


def _isolated(rest: Array, extreme: np.ufunc, codes: Sequence[float]) -> list[Array]:
    """Where the codes are that lie well beyond all other values. It zeroes them in ``rest``."""
    peeled = {}
    while _is_among(last := extreme.reduce(rest, axis=None, initial=0), codes):
        peeled[last] = rest == last
        rest[peeled[last]] = 0
    return [mask for code, mask in peeled.items() if abs(code) * _APART > abs(last)]


def cleaned(values: Array, name: object, reading: Reading) -> Array:
    """Values without their missing-value codes, which the audit lists."""
    values, found = without_codes(values, reading.missing)
    for code, count in found.items():
        reading.audit.converted(f"{count:,} of the code {code:g} in {name} to missing")
    return values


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
    sample = _sample(array.variable)
    outside = sample[(sample < limits[0]) | (sample > limits[1])]
    known = np.count_nonzero(~np.isnan(sample))
    if len(outside) > _STALE_SHARE * known and len(np.unique(outside)) > _MOST_FLAGS:
        audit.assumed(f"that the valid range of {array.name}, which many break, is stale")
        return None
    return limits


def _sample(variable: xr.Variable) -> Array:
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
