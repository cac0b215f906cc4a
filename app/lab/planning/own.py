"""Treatments that the user has typed or edited. They are the user's to choose, so they get a word and no refusal."""

from collections.abc import Sequence

from app.lab.planning.changes import never_together
from app.lab.planning.extended_space import ExtendedSpace
from app.lab.recommend.goals import Goals
from app.lab.text.words import describe, listed
from app.lab.trial.layout import Layout
from app.lab.trial.treatment import Treatment


def cautions_for_own(tested: Layout, goals: Goals, treatments: Sequence[Treatment]) -> list[str]:
    own = [each.row(tested.factors) for each in treatments]
    if not own:
        return []
    cautions, labels = [], {factor.name: factor.label for factor in tested.factors}
    checks = zip(
        own, tested.within_tested(own), ExtendedSpace(tested, goals).within_limits(tested.encode(own)), strict=True
    )
    for settings, inside, within_limits in checks:
        used = {factor.name for factor, value in zip(tested.factors, settings, strict=True) if value}
        mixed = [f"{labels[a]} with {labels[b]}" for a, b in never_together(tested) if {a, b} <= used]
        faults = [
            f"mixes {listed(mixed)} for the first time, so check that this is safe" if mixed else "",
            "lies outside what was tested" if not inside and not mixed else "",
            "breaks your limits" if not within_limits else "",
        ]
        if any(faults):
            cautions.append(f"Your own {describe(tested.factors, settings)} {listed(filter(None, faults))}.")
    return cautions
