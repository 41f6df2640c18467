"""What the pass counted, in words for the audit."""

from collections import defaultdict
from collections.abc import Sequence

from verif.audit import Audit, Entry
from verif.inference import Estimate
from verif.inference.jackknife import FEWEST_BLOCKS
from verif.totals.cells import BLOCKS
from verif.totals.climate.climatology import FEWEST_YEARS
from verif.verification.findings import Findings

DROPPED = {
    "no weight": "cases without a weight",
    "empty": "cases with neither a forecast nor an observation, as at masked points",
    "no observation": "cases without an observation",
    "no reference": "cases without a reference forecast",
    "no forecast": "cases without a forecast{of}",
    "not common": "cases{of} that a rival lacks",
    "equal edges": "cases{of} from the category scores, for edges that are equal or missing",
    "full ties": "cases{of} from the rank histogram, since every member equals the observation",
}
NOTED = {
    "missing members": "cases{of} with members missing, which the rank histogram leaves out",
    "own sample": (
        f"cases{{of}} with under {FEWEST_YEARS} other years, whose climatology is the place's own "
        "sample: skill against it includes knowing the seasons"
    ),
}


def audit_of(findings: Findings, earlier: Audit, forecasts: Sequence[str]) -> Audit:
    """The audit of the pairing, and then that of the pass."""
    audit = Audit(list(earlier))
    for cause, text in (DROPPED | NOTED).items():
        sharing: dict[int, list[str]] = defaultdict(list)
        for (what, name), count in findings.census.items():
            if what == cause and count:
                sharing[count].append(name)
        for count, names in sharing.items():
            everyone = names == [""] or len(names) == len(forecasts)
            words = text.format(of="" if everyone else f" of {', '.join(map(repr, names))}")
            audit.extend([Entry("dropped" if cause in DROPPED else "noted", words, int(count))])
    _note_shortfalls(audit, findings, forecasts)
    if not all(task.testable or task.score.null is None for task in findings.order.scores):
        audit.noted(
            "no significance for scores in which a forecast of values gains from the errors of "
            "estimated edges. Judge it by fair_rpss, or at stored edges by rpss"
        )
    if findings.order.intervals and any(task.witness for task in findings.order.scores):
        audit.noted(
            "that forecasts of values gain from the edges' errors, so their category scores are "
            "marked as skilful only where their RPSS or BSS is"
        )
    if findings.order.intervals and (lacking := findings.too_few_times):
        where = "" if lacking == findings.groups.count else f" for {lacking:,} of the groups"
        audit.noted(
            f"too few independent times to give intervals{where}: they need {BLOCKS} separate "
            f"days and starts, with cases in {FEWEST_BLOCKS} of {BLOCKS} blocks of time"
        )
    return audit


def _note_shortfalls(audit: Audit, findings: Findings, forecasts: Sequence[str]) -> None:
    """Count the cases for which some scores are undefined, where no cause above explains them."""
    lacking: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for (name, score, _), found in findings.estimates.items():
        explained = (
            findings.census[cause, name]
            for cause in ("equal edges", "missing members", "full ties")
        )
        short = findings.census["scored", name] - int(found[Estimate._fields.index("n")].sum())
        if short > 0 and short not in explained:
            lacking[name, short][score] = None
    for (name, count), scores in lacking.items():
        of = f" of {name!r}" if len(forecasts) > 1 else ""
        audit.dropped(count, f"cases{of} from scores that are undefined there", scores)
