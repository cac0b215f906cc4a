from dataclasses import replace

from app.lab.trial import Factor
from app.lab.trial.controls import Controls
from app.lab.trial.treatment import Treatment

BA, NAA = Factor(name="BA", key="f1"), Factor(name="NAA", key="f2")
CLONE = Factor(name="Clone", key="f3", kind="category", given=True)


def test_a_treatment_means_the_same_beside_factors_that_are_reordered_renamed_or_fewer():
    treatment = Treatment.of([BA, NAA], (2.0, 0.1))
    assert treatment.row([NAA, replace(BA, name="BAP")]) == (0.1, 2.0)
    assert treatment.row([NAA]) == (0.1,)
    assert {treatment} == {Treatment.of([NAA, BA], (0.1, 2.0))}


def test_controls_follow_their_factors_by_key():
    controls = Controls.of([BA, CLONE], (1.0, "A")).with_(Treatment({"f1": 3.0, "f3": "B"}), adopted=True)
    reordered = replace(controls, factors=(CLONE, BA))
    assert [reordered.at((clone, 0.0)) for clone in "ABC"] == [("A", 1.0), ("B", 3.0), ("C", 1.0)]
