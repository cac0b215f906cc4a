from itertools import product

from app.charts.means import means_chart
from app.lab.trial import Factor, Response
from app.lab.trial.replicates import Mean
from app.reports.plots import svg

ROOTS = Response(name="Roots")
NAMES = ("Strength of the basal medium", "Indole-3-butyric acid", "Indole-3-acetic acid")


def chart(factors, treatments):
    return means_chart(factors, ROOTS, {each: Mean(-at, None, 1) for at, each in enumerate(treatments)})


def test_treatments_with_long_names_can_be_told_apart():
    found = chart([Factor(name=name) for name in NAMES], [(a, b, a * b) for a, b in product((1, 2), (0.1, 0.2))])
    assert found["layout"]["yaxis"]["ticktext"] == ["1 / 0.1 / 0.1", "1 / 0.2 / 0.2", "2 / 0.1 / 0.2", "2 / 0.2 / 0.4"]
    assert found["layout"]["title"]["text"].replace("<br>", " ") == " / ".join(NAMES)
    assert NAMES[0] in svg(found, "Roots")


def test_names_that_would_be_cut_to_the_same_words_are_left_to_the_hover():
    found = chart(
        [Factor(name="Medium", kind="category")], [("A very long name that only ends in " + end,) for end in "12"]
    )
    assert "ticktext" not in found["layout"]["yaxis"]
