"""Units as files spell them, and as UDUNITS does."""

import re

SPELLINGS = {
    # To UDUNITS, C is the coulomb and F the farad.
    **dict.fromkeys(["c", "oc", "°c", "degc", "degree c", "deg c", "celsius_scale"], "degC"),
    **dict.fromkeys(["deg_c", "degrees c", "degrees celsius", "degree celsius"], "degC"),
    **dict.fromkeys(["degrees f", "degrees fahrenheit"], "degF"),
    **dict.fromkeys(["f", "of", "°f", "degf", "deg f", "fahrenheit_scale"], "degF"),
    **dict.fromkeys(
        ["unitless", "dimensionless", "(0 - 1)", "fraction", "proportion", "none", "-"], "1"
    ),
    **dict.fromkeys(["m", "gpm", "m of water equivalent"], "m"),
    **dict.fromkeys(["k", "kelvin_scale"], "K"),
    **dict.fromkeys(["mm", "millimetres"], "mm"),
    "m of water equivalent s**-1": "m s-1",
    "mj/m*m": "MJ m-2",
    **dict.fromkeys(["mb", "mbar", "hpa"], "hPa"),
    **dict.fromkeys(["cms", "cumecs"], "m3 s-1"),
    **dict.fromkeys(["kt", "kts"], "knot"),
    "cfs": "ft3 s-1",
    "pa": "Pa",
    "percent": "%",
    "mm/day": "mm/day",
    "mm/month": "mm/month",
}


def units_attribute(written: str, notes: list[str]) -> dict[str, str]:
    r"""The attribute for a file's units. Those that mean nothing are left out, with a note.

    >>> units_attribute("$^oC$", []), units_attribute(r"$m\,s^{-1}$", [])
    ({'units': 'degC'}, {'units': 'm s-1'})
    """
    plain = re.sub(r"\\circ\s*", "o", written)
    plain = re.sub(r"\\(mathrm|text)|[$^{}\\]", "", plain.replace(r"\,", " ")).strip()
    if not plain:
        return {}
    if plain.lower() in SPELLINGS:
        return {"units": SPELLINGS[plain.lower()]}
    import cf_units

    plain = plain.replace("**", "")
    try:
        with cf_units.suppress_errors():
            if not cf_units.Unit(plain).is_unknown():
                return {"units": plain}
    except ValueError:
        pass
    notes.append(f"the units {written!r} are not known, so the values are taken as they are")
    return {}
