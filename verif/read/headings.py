"""What a run of columns or variables holds, by their names alone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from verif.errors import ReadError
from verif.read.names import MONTH_NAMES, listed, named, plain, usual_role, words_in

_MEMBER = re.compile(r"member|mem|ensemble|ens|number|reali[sz]ation|pert|run|ge[cp]|[mepr]")
_LEVEL = r"\d*[.,]?\d+(?=\D*$)"
_CONTROLS = ("control", "ctrl", "ctr", "cf")
_MEANS = ("mean", "mu", "avg", "average")
_QUANTILE = re.compile(r"(?:(.*[ _.])?(?:quantile|percentile|perc|pct|q|p)[ _]?)?\d*[.,]?\d+ ?%?")
_LOWER, _UPPER = ("lower", "lo", "lwr"), ("upper", "hi", "upr")
_CATEGORY = re.compile(r"(p|prob|c|.*(cat|category|tercile))\d+")
_TERCILES = ("below|lower|bn", "near|normal|middle|nn", "above|upper|an")
_LEAD = re.compile(
    r"(.*[ _])?(lead(time)?|horizon|step|fhr|hour|day|week|month)[ _+]?\d+ ?[a-z]*"
    r"|(d\+?|t\+)\d+|f\d{3}|(t?\+)?\d+ ?(h|hrs?|hours?|d|days?)"
)


def _runs(named_stems: Iterable[tuple[Any, str]]) -> dict[str, list[Any]]:
    runs = defaultdict(list)
    for name, stem in named_stems:
        runs[stem].append(name)
    return {stem: run for stem, run in runs.items() if len(run) > 1}


def has_prefix(name: Any) -> bool:
    """Whether a numbered name says what it is a member or a quantile of, as soi_m1 does."""
    words = [word for word in words_in(name) if word.isalpha()]
    return len(words) > 1 and words[-1:] != words_in(name)[-1:] and usual_role(words[0]) is None


def members(names: list[Any]) -> list[Any]:
    """The names that number members, and any control beside them."""
    # Traces named after the years that drove them, or a DataFrame's unnamed columns.
    years = [name for name in names if re.fullmatch(r"(19|20)\d\d", str(name))]
    unnamed = [name for name in names if isinstance(name, int)]
    if len(traces := years or unnamed) > 1 and (years or _count_up(traces)):
        return traces
    numbered = [name for name in names if _ensemble_of(name)]
    # Beside m1 and m2, a lone wind_m10 is no member.
    prefixes = _runs((name, " ".join(words_in(name)[:-2])) for name in numbered)
    numbered = [name for run in prefixes.values() for name in run]
    return [name for name in names if plain(name) in _CONTROLS] + numbered if numbered else []


def _ensemble_of(name: Any) -> str | None:
    words = words_in(name)
    if len(words) > 1 and words[-1].isdecimal() and _MEMBER.fullmatch(words[-2]):
        return re.sub(r"[\W_]*\d+(\s*[(\[].*)?$", "", str(name))
    return None


def ensembles(names: list[Any]) -> dict[str, list[Any]]:
    """Members by their ensemble, if their names show several.

    >>> ensembles(["ec_m1", "ec_m2", "gefs_m1", "gefs_m2"])
    {'ec_m': ['ec_m1', 'ec_m2'], 'gefs_m': ['gefs_m1', 'gefs_m2']}
    >>> ensembles(["gec00", "gep01", "gep02"])
    {'': ['gec00', 'gep01', 'gep02']}
    """
    stems = {name: _ensemble_of(name) or "" for name in names}
    runs = _runs((name, plain(stem)) for name, stem in stems.items() if stem)
    if len(runs) < 2:
        return {"": names}
    if sum(map(len, runs.values())) < len(names):
        choices = " or ".join(f"--as member='{stems[run[0]]}*'" for run in runs.values())
        raise ReadError(f"there are several ensembles. Choose one with {choices}.")
    return {stems[run[0]]: run for run in runs.values()}


def quantiles(names: list[Any]) -> list[Any]:
    """The names that give the levels of quantiles, and any median beside them."""
    found = ((name, _QUANTILE.fullmatch(str(name).lower())) for name in names)
    runs = _runs((name, match[1] or "") for name, match in found if match)
    runs = {
        k: run for k, run in runs.items() if not _count_up(run) and max(quantile_levels(run)) <= 1
    }
    if len(runs) > 1:
        choices = " or ".join(
            f"--as quantile='{str(run[0]).rstrip('0123456789.,% ')}*'" for run in runs.values()
        )
        raise ReadError(f"there are several forecasts of quantiles. Choose one with {choices}.")
    for prefix, run in runs.items():
        return run + ([] if 0.5 in quantile_levels(run) else named(f"{prefix}median", names))
    return []


def intervals(names: list[Any]) -> list[Any]:
    """The limits of central intervals, and the forecast at their centre if there is one.

    >>> intervals(["Point Forecast", "Lo 80", "Hi 80", "lower_850"])
    ['Lo 80', 'Hi 80', 'Point Forecast']
    """
    limits = _limits(names)
    runs = _runs((name, _limit(name)[0]) for name in limits)
    if len(runs) > 1:
        choices = " or ".join(f"--as quantile='{','.join(run)}'" for run in runs.values())
        raise ReadError(f"there are several forecasts of intervals. Choose one with {choices}.")
    centres = [name for name in names if _is_median(name)]
    stated = [name for name in centres if plain(name).endswith("median")]
    return [*limits, *(stated or centres)[:1]] if limits and not (stated or centres)[1:] else []


def _limit(name: Any) -> tuple[str, int, float]:
    """What a name is a limit of, its side (-1, 1, or 0 for none) and its number as a fraction."""
    words = [word for word in words_in(name) if word.isalpha()]
    side = sum((word in _UPPER) - (word in _LOWER) for word in words)
    found = re.search(r"(\d+(?:[.,]\d+)?)\D*$", str(name))
    number = float(found[1].replace(",", ".")) if found else np.nan
    stem = " ".join(word for word in words if word not in _LOWER + _UPPER)
    return stem, side, round(number / 100 if number >= 1 else number, 7)


def _limits(names: list[Any]) -> dict[Any, float]:
    """Levels of paired limits. Both lower_80 with upper_80 and lower_10 with upper_90 hold 80%.

    >>> _limits(["lower_10", "upper_10", "lower_90", "upper_90"])
    {'lower_10': 0.45, 'upper_10': 0.55, 'lower_90': 0.05, 'upper_90': 0.95}
    """
    parsed = {name: _limit(name) for name in names}
    known, levels = set(parsed.values()), {}
    for name, (stem, side, number) in parsed.items():
        if side and 0 < number < 1 and (stem, -side, number) in known:
            levels[name] = round(0.5 + side * number / 2, 7)
        elif 0 < side * (number - 0.5) < 0.5 and (stem, -side, round(1 - number, 7)) in known:
            levels[name] = number
    return levels


def normals(names: list[Any]) -> dict[Any, Any]:
    """Each mean, with the standard deviation that is named like it.

    >>> normals(["obs_sd", "t2m_mean", "t2m_spread"]), normals(["forecast", "SD"])
    ({'t2m_mean': 't2m_spread'}, {'forecast': 'SD'})
    """

    def rest(name: Any) -> str:
        words = [w for w in words_in(name) if w not in _MEANS and usual_role(w) != "sd"]
        return "" if usual_role(name) == "sd" else "".join(words)

    found = {}
    sds = [n for n in names if "sd" in map(usual_role, (n, *words_in(n)))]
    for sd in sds:
        means = [name for name in names if name not in sds and rest(name) == rest(sd)]
        if not means and not rest(sd):
            means = [n for n in names if usual_role(n) == "point" or {*words_in(n)} & {*_MEANS}]
        if len(means) == 1:
            found[means[0]] = sd
    return found


def category_runs(names: list[Any]) -> dict[str, list[Any]]:
    """Names such as cat1 and cat2, by what comes before their numbers."""
    return _runs((n, str(n).rstrip("0123456789")) for n in names if _CATEGORY.fullmatch(plain(n)))


def is_lead(name: Any) -> bool:
    """Whether a name is plainly that of one lead."""
    return bool(_LEAD.fullmatch(str(name).lower()))


def lead(name: Any) -> str:
    """The lead in a name.

    >>> lead("Day 3"), lead("t2m_lead_24h"), lead("lead2"), lead("f024")
    ('3 day', '24 h', '2', '24 h')
    """
    found = re.findall(
        r"(hour|hr|day|week|month|^d|^f(?=\d{3}))?[ _+]?(\d+) ?([a-z]*)", str(name).lower()
    )
    if not found:
        raise ReadError(f"the column {name!r} needs its lead in its name, as in day3.")
    before, number, after = found[-1]
    return f"{int(number)} {before.replace('f', 'h') or after}".strip()


def quantile_levels(labels: list[Any]) -> list[float]:
    """Levels from labels such as q0.1, p10, 10% or lower_80."""
    limits = _limits(labels)
    if limits and all(label in limits or _is_median(label) for label in labels):
        return [limits.get(label, 0.5) for label in labels]
    found = [re.search(_LEVEL, str(n)) for n in labels if not _is_median(n)]
    if not found or not all(found):
        raise ReadError(f"the quantiles {listed(labels)} need names with levels, such as q0.1.")
    levels = [float(level[0].replace(",", ".")) for level in found if level]
    fractions = (level / (100 if max(levels) > 1 else 1) for level in levels)
    return [0.5 if _is_median(label) else next(fractions) for label in labels]


def _is_median(label: Any) -> bool:
    return plain(label).endswith("median") or plain(label) == "mean" or usual_role(label) == "point"


def tercile(label: Any) -> int | None:
    """1, 2 or 3, for a name of below, near or above normal."""
    patterns = (f"(p|prob)?({words})(normal)?" for words in _TERCILES)
    return next((k for k, p in enumerate(patterns, 1) if re.fullmatch(p, plain(label))), None)


def in_category_order(labels: list[Any]) -> list[Any] | None:
    """Below, near and above normal in that order, if the labels name them."""
    return _one_each([[n for n in labels if tercile(n) == number] for number in (1, 2, 3)])


def in_month_order(labels: list[Any]) -> list[Any] | None:
    """January to December, if the labels name all twelve."""
    return _one_each([[n for n in labels if plain(n).startswith(month)] for month in MONTH_NAMES])


def _one_each(found: list[list[Any]]) -> list[Any] | None:
    return [names[0] for names in found] if all(len(names) == 1 for names in found) else None


def _count_up(names: list[Any]) -> bool:
    numbers = sorted(float(re.findall(_LEVEL, str(name))[0].replace(",", ".")) for name in names)
    return numbers[0] <= 1 and bool((np.diff(numbers) == 1).all())
