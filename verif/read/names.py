"""What the names of columns, variables and dimensions mean, and the user's word on it."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from verif.errors import OptionError, unknown

Settings = str | Sequence[str] | Mapping[str, Any]
"""``NAME=VALUE``, several of those, or a dictionary."""

Columns = dict[str, list[Any]]
"""The columns of a table that have each role."""

FORECAST_ROLES = ("point", "member", "probability", "category", "quantile")
_SPELLINGS = {
    "observed": "obs observed observation observations observedvalue obsvalue truth truevalue "
    "actual actuals measured outcome verifying qobs ytrue oraclevalue",
    "point": "forecast forecasts fcst fcast fc predicted prediction pred deterministic "
    "forecastvalue pointforecast qsim yhat ypred",
    "member": "member members number realization realisation ensemble ens ensemblemember "
    "memberid ensmember ensemblenumber perturbationnumber sample sampleid mem",
    "probability": "probability prob pop chance",
    "category": "category categories cat tercile",
    "quantile": "quantile quantiles quantilelevel percentile",
    "sd": "sd std stdev stddev standarddeviation sigma spread",
    "value": "value values",
    "forecaster": "forecaster model modelid modelname method system configurationname",
    "start": "start init inittime initdate initialtime initialdate initialization initialisation "
    "initializationtime initialisationtime forecastreferencetime referencetime referencedate "
    "reftime issued issuetime issuedate forecastdate startdate starttime basetime basedate "
    "origindate cutoff runtime rundate indexingtime inityear startyear",
    "lead": "lead leads leadtime leadtimes step horizon forecastperiod forecastmonth forecasthour "
    "predictiontimedelta fhr fhour leadhour leadhours leadday leaddays leadweek leadweeks "
    "leadmonth leadmonths leadyear leadyears leadtimehours leadtimedays leadtimemonth leadh",
    "time": "time date datetime timestamp dates valid validtime validdate validdatetime valuetime "
    "targetdate targettime targetenddate verificationtime verifyingtime obstime obsdate ds "
    "validfrom periodstart",
    "end": "end enddate endtime validto validuntil periodend",
    "station": "station stations stationid stationnumber stationcode stid stn site siteid location "
    "locationid gauge gaugeid wmo wmoid id siteno uniqueid stationname sitename locationname "
    "city town",
    "lat": "lat latitude lats tlat navlat",
    "lon": "lon longitude long lons lng tlon tlong navlon",
    "area": "area cellarea tarea areacella areacello",
    "quantity": "quantity variable variablename target targettype targetvariable element param",
    "units": "unit units unitname",
}
_ROLE_OF = {word: role for role, words in _SPELLINGS.items() for word in words.split()}
_RANK = {word: rank for rank, word in enumerate(_ROLE_OF)}
ROLES = tuple(_SPELLINGS)
MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
PLAIN_TIMES = ("time", "date", "datetime", "dates", "t")
"""Names that, beside a lead, may be the start as well as the valid time."""
STEPS = ("step", "predictiontimedelta")
"""Names of leads beside which, as in cfgrib and WeatherBench, such a time is the start."""
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\s*$")


@lru_cache(maxsize=4096)
def plain(name: Hashable) -> str:
    """A name without its letter case, punctuation and bracketed units.

    >>> plain(" Lead_Time (h)")
    'leadtime'
    """
    return re.sub(r"[\W_]+", "", _BRACKETS.sub("", str(name))).lower()


def units_in(name: Hashable) -> str | None:
    """The units in a heading such as ``Rain (mm)``."""
    found = _BRACKETS.search(str(name))
    return found[1].strip() if found else None


def free(names: Iterable[Any], columns: Columns, role: str | None = None) -> list[Any]:
    """The names that have no role yet, or those of them that usually have this one."""
    taken = {name for own in columns.values() for name in own}
    return [n for n in names if n not in taken and (role is None or usual_role(n) == role)]


def usual_role(name: Hashable) -> str | None:
    """The role that a name has by convention."""
    return _ROLE_OF.get(plain(name))


def words_in(name: Hashable) -> list[str]:
    """The words of a name, in lower case and without its units."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", _BRACKETS.sub("", str(name)))
    return [word.lower() for word in words]


def mentions(name: Hashable, role: str) -> bool:
    """Whether a word of a longer name is one for a role.

    >>> mentions("Observed Temp (C)", "observed"), mentions("tempFcst", "point")
    (True, True)
    """
    return role in map(usual_role, re.findall(r"[A-Z]?[a-z]+|[A-Z]+", str(name)))


def likeliest(names: Iterable[Any]) -> Any:
    """Of several names for one role, that which says it best."""
    return min(names, key=lambda n: (plain(n) in PLAIN_TIMES, _RANK.get(plain(n), len(_RANK))))


def settings(given: Settings | None, option: str) -> dict[str, list[Any]]:
    """The values given for each name.

    >>> settings(["member=a,b", "member=c"], "--as")
    {'member': ['a', 'b', 'c']}
    """
    if isinstance(given, Mapping):
        items = list(given.items())
    else:
        texts = [given] if isinstance(given, str) else list(given or [])
        if bad := [text for text in texts if not re.fullmatch(r"[^=]+=.+", str(text))]:
            raise OptionError(f"{option} takes NAME=VALUE, but was given {bad[0]!r}.")
        items = [(text.partition("=")[0], text.partition("=")[2]) for text in texts]
    found: dict[str, list[Any]] = {}
    for name, value in items:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",")]
        found.setdefault(name.strip(), []).extend(value if isinstance(value, Iterable) else [value])
    return found


def listed(names: Iterable[object], most: int = 12) -> str:
    """Names for a message."""
    texts = [str(name)[:60] for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")


def named(pattern: str, names: Iterable[Any]) -> list[Any]:
    """The names that a name or a glob stands for. Letter case counts only where it must."""
    texts = {name: str(name).strip() for name in names}
    return (
        [name for name, text in texts.items() if text == pattern]
        or [name for name, text in texts.items() if fnmatchcase(text, pattern)]
        or [
            name
            for name, text in texts.items()
            if fnmatchcase(_BRACKETS.sub("", text).lower(), pattern.lower())
        ]
    )


@dataclass
class Roles:
    """What ``--as`` says, and which of it has been found in a file so far."""

    patterns: dict[str, list[str]] = field(default_factory=dict)
    found: set[str] = field(default_factory=set)
    seen: dict[Hashable, None] = field(default_factory=dict)

    @classmethod
    def parse(cls, given: Settings | None) -> "Roles":
        """Read ``ROLE=NAMES`` options."""
        patterns = {k.lower(): list(map(str, v)) for k, v in settings(given, "--as").items()}
        for role in patterns.keys() - ROLES:
            raise unknown("role", role, ROLES)
        return cls(patterns)

    def of_observations(self, own: "Roles") -> "Roles":
        """Those that can apply to a file of observations, under any given for it alone."""
        foreign = (*FORECAST_ROLES, "sd", "forecaster", "start", "lead")
        shared = {role: names for role, names in self.patterns.items() if role not in foreign}
        return Roles(shared | own.patterns, self.found, self.seen)

    def among(self, names: Iterable[Any]) -> dict[Any, str]:
        """The role given to each of these names, in the order given."""
        names = list(names)
        self.seen.update(dict.fromkeys(names))
        roles: dict[Any, str] = {}
        for role, patterns in self.patterns.items():
            for pattern in patterns:
                for name in named(pattern, names):
                    self.found.add(f"{role}={pattern}")
                    if roles.setdefault(name, role) != role:
                        raise OptionError(f"--as makes {name!r} both {roles[name]} and {role}.")
        self.check(FORECAST_ROLES)
        return roles

    def check(self, roles: Iterable[str] = ROLES) -> None:
        """Refuse a name that was in no file."""
        for role in roles:
            for pattern in self.patterns.get(role, []):
                if f"{role}={pattern}" not in self.found:
                    raise OptionError(
                        f"--as {role}={pattern} matches nothing. The names are "
                        f"{listed(self.seen, 30)}."
                    )
