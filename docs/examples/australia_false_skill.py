"""A demonstration of false skill: predictors chosen on all years, then cross-validated once.

    python australia_false_skill.py DIR

DIR holds the data that australia.toml describes. The engine never hands a forecaster the year
that it forecasts, so this script carries the answers in itself, to show what that is worth. It
repeats figures 12 and 16 of Drosdowsky and Chambers (1998), beside the honest 13 and 17.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import verif
from forecasters.lda import Discriminants
from forecasters.sst_discriminant import to_places


@dataclass(frozen=True)
class ChosenOnAllYears:
    """Keeps the PCs and choices of a fit to all years, and refits only the discriminants."""

    all_years: Any

    def fit(self, training: verif.History, targets: Sequence[verif.Target]) -> Self:
        return self

    def predict(self, known: verif.History, target: verif.Target) -> verif.Prediction:
        model = self.all_years.models[target]
        x, now = model.table.x, model.table.years == known.year(target)
        if not now.any():
            raise verif.Missing("The SST record begins too late.")
        refit = Discriminants.fit(x[~now], model.category[~now], known.categories, used=model.used)
        chances = refit.probabilities(x[now][0])
        loadings = self.all_years.regions.loadings
        return verif.Prediction.categories(to_places(chances, loadings, "cautious"))


def compare(study_file: str, name: str, data: str) -> None:
    """Print a forecaster's honest skill beside its false skill."""
    study = verif.Study.read(Path(__file__).with_name(study_file), data, only=[name])
    all_years = study.forecasters[name].fit(study.fold().training, study.targets)
    study.forecasters[f"{name}, chosen on all years (FALSE SKILL)"] = ChosenOnAllYears(all_years)
    print(study.run().verify(by=[]).to_dataframe().round(4).to_string(index=False))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    compare("australia-indian-ocean.toml", "sst1-or-sst2", sys.argv[1])
    compare("australia.toml", "sst-pool", sys.argv[1])
