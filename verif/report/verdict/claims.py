"""What one forecaster's skill score shows, overall and lead by lead."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import xarray as xr

from verif.plots.words import amount_words, value_words
from verif.report.prose import at_lead, called, for_event, lead_words, quoted
from verif.report.survey import Survey

SLIGHT = 0.05
"""Skill below this is called slight."""


@dataclass(frozen=True)
class Claim:
    """A forecaster's skill. Of a score with events, it is the first event's."""

    survey: Survey
    name: str
    pooled: xr.Dataset
    by_lead: xr.Dataset | None

    @classmethod
    def each(cls, survey: Survey) -> list[Claim]:
        """From best to worst, but led by the best that has significant skill."""
        claims = []
        for name in survey.ranking:
            score = survey.skill_of(name) or ""
            pooled, by_lead = (first_event(survey.of(name, v, score)) for v in ("pooled", "lead"))
            if pooled is not None and name != survey.result.reference:
                by_lead = None if by_lead is None else by_lead.dropna("lead", subset=["value"])
                claims.append(cls(survey, name, pooled, by_lead))
        leader = next((claim for claim in claims if claim.holds), None)
        return sorted(claims, key=lambda claim: claim is not leader)

    @property
    def who(self) -> str:
        """The forecaster in a sentence."""
        return called(self.survey, self.name)

    @property
    def marks(self) -> list[int]:
        """The significance at each lead."""
        return [] if self.by_lead is None else self.by_lead["significance"].values.tolist()

    @property
    def holds(self) -> bool:
        """Whether it is significantly skilful at some lead, or over all of them."""
        return 1 in self.marks or int(self.pooled["significance"]) == 1

    @property
    def is_harmful(self) -> bool:
        """Whether it is significantly worse than the reference, and better at no lead."""
        return not self.holds and int(self.pooled["significance"]) == -1

    @property
    def is_tested(self) -> bool:
        """Whether there were enough independent times."""
        return not np.isnan(self.pooled["low"])

    @property
    def is_slight(self) -> bool:
        """Whether even its best is small."""
        best = self.pooled if self.by_lead is None else self.by_lead
        return float(best["value"].max()) < SLIGHT

    def numbers(self, after: str = "") -> str:
        """The score at the first lead with skill, or else over all; unless ``after`` says which."""
        found, which = self.pooled, f" over {self.survey.all_leads}" * bool(self.marks)
        if self.by_lead is not None and 1 in self.marks:
            found = self.by_lead.isel(lead=self.marks.index(1))
            which = f" {at_lead(found['lead'])}"
        return quoted(found) + which * (not after.endswith(which)) + for_event(found)

    def extent(self, mark: int = 1) -> str:
        """The leads at which it is significantly better, or worse, in words."""
        if self.by_lead is None:
            return ""
        leads, marked = self.by_lead["lead"], np.flatnonzero(np.equal(self.marks, mark))
        if not marked.size:
            return f" over {self.survey.all_leads}"
        first, last = leads[marked[0]], leads[marked[-1]]
        if marked.size == 1:
            return f" {at_lead(first)}"
        if marked.size == leads.size:
            return f" at every lead, out to {lead_words(last)}"
        if (run := int((marked == np.arange(marked.size)).sum())) > 1:
            later = f", and at {marked.size - run} of the later leads" * (marked.size > run)
            return f" up to a lead of {amount_words(leads[run - 1])}{later}"
        if marked.size == np.ptp(marked) + 1:
            return f" at leads from {value_words(first.values)} to {amount_words(last)}"
        return f" at {marked.size} of {leads.size} leads"


def first_event(found: xr.Dataset | None) -> xr.Dataset | None:
    """The first event that has a value, if the score has events."""
    if found is None or "event" not in found.dims:
        return found
    return found.dropna("event", how="all", subset=["value"]).isel(event=0)
