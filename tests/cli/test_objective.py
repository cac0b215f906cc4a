"""The flags that say what matters most, and that define a result by a formula."""

import pytest

USABLE = "Usable = [Shoots] * (1 - [Hyperhydricity] / 100)"


@pytest.fixture
def file(tmp_path):
    """Shoots rise with the dose, and from 2 mg/L most of them are hyperhydric."""
    doses = ((0, 1, 0), (0.5, 3, 0), (1, 5, 10), (2, 7, 70), (4, 9, 90))
    rows = (f"{dose},{glassy},{shoots + jar / 2}" for dose, shoots, glassy in doses for jar in (0, 1, 2))
    (path := tmp_path / "trial.csv").write_text("\n".join(["BA (mg/L),Hyperhydricity (%),Shoots", *rows]))
    return path


def dose(explant, *arguments):
    return explant("analyse", *arguments, "--json")[1]["recommendations"][0]["settings"]["BA (mg/L)"]


def test_the_main_result_pulls_the_pick_its_way_and_by_default_is_the_stages(explant, file):
    assert (
        dose(explant, file, "--main", "hyperhydricity") < dose(explant, file, "--main", "Shoots") == dose(explant, file)
    )


def test_a_formula_is_analysed_and_can_be_given_a_goal_and_a_limit(explant, file):
    _, document, _ = explant("analyse", file, "--formula", USABLE, "--json")
    assert 0.5 < document["recommendations"][0]["settings"]["BA (mg/L)"] < 1.5
    best = {name: each["settings"]["BA (mg/L)"] for name, each in document["best_for"].items()}
    assert document["main"] == "Usable"
    assert best["Hyperhydricity (%)"] < best["Usable"] < best["Shoots"] == 4
    at_one = next(each for each in document["tested"] if each["settings"]["BA (mg/L)"] == 1)
    assert at_one["observed"]["Usable"]["mean"] == pytest.approx(5.5 * 0.9)
    assert any("counts in place of Hyperhydricity (%) and Shoots" in note for note in document["notes"])
    assert dose(explant, file, "--formula", USABLE, "--minimize", "Usable", "--main", "Usable") not in (0.5, 1)


def test_suggest_and_report_take_a_formula(explant, file, tmp_path):
    flags = ["--formula", USABLE, "--main", "Usable", "--limit", "Usable>=2", "--json"]
    assert "Usable" in explant("suggest", file, "--count", 3, *flags)[1]["treatments"][0]["predicted"]
    assert "Usable was worked out" in explant("report", file, "--out", tmp_path / "r.html", *flags)[1]["methods"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--main", "Roots"], 'No result is called "Roots"'),
        (["--formula", "X = [Shoots] * [Roots]"], 'character 16, at "[Roots]"'),
        (["--formula", USABLE, "--formula", USABLE], "Two formulas"),
    ],
)
def test_a_wrong_flag_is_refused(explant, file, flags, message):
    status, _, error = explant("analyse", file, *flags)
    assert status == 2
    assert message in error
