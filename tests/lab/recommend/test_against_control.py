import numpy as np
import pytest

from app import sheets
from app.lab.analysis.fitting import fit, measured_layout
from app.lab.recommend.against_control import against_controls
from app.lab.recommend.goals import Aim, Goals
from app.lab.trial import Response
from app.lab.trial.controls import Controls
from app.lab.trial.plain_control import plain_controls
from app.wording.medium import as_written
from tests.support import make_trial


def layout(header, *rows):
    lines = [f"{header},Shoots", *(f"{row},{n + e}" for n, row in enumerate(rows) for e in (1, 2))]
    return measured_layout(sheets.read("\n".join(lines).encode(), "trial.csv").trial)


@pytest.mark.parametrize(
    ("sheet", "control"),
    [
        (("BAP (mg/L),NAA (mg/L)", "0,0", "0,0.1", "1,0", "1,0.1"), (0, 0)),
        (("BAP (mg/L),Sucrose (g/L)", "0,30", "1,30", "1,20", "2,20"), (0, 30)),
        (("BAP (mg/L),Sucrose (g/L)", "0,30", "0,20", "1,30", "1,20"), None),
        (("BAP (mg/L)", "0.5", "1", "2"), None),
        (("Gelling agent", "Control", "Gellan", "Guar"), ("Control",)),
        (("Gelling agent", "Agar", "Gellan", "Guar"), None),
    ],
)
def test_only_a_single_plain_treatment_is_taken_for_the_control(sheet, control):
    assert plain_controls(layout(*sheet)).get(()) == control


@pytest.mark.parametrize(
    ("sheet", "settings", "written"),
    [
        (("mT (mg/L),IBA (mg/L)", "0,0", "2,0.08", "1,0"), (2.0, 0.08), "MS + 2 mg/L mT + 0.08 mg/L IBA"),
        (("mT (mg/L),IBA (mg/L)", "0,0", "2,0.08", "1,0"), (0.0, 0.0), "MS, no hormones"),
        (("Basal medium,BAP (µM)", "WPM,1", "DKW,2", "WPM,2"), ("WPM", 2.0), "WPM + 2 µM BAP"),
        (("Cytokinin,Concentration (mg/L)", "BAP,1", "BAP,2", "TDZ,1", "TDZ,2"), ("TDZ", 1.0), "MS + 1 mg/L TDZ"),
        (
            ("Cytokinin,Concentration (mg/L)", "BAP,1", "BAP,2", "TDZ,1", "TDZ,2"),
            ("Zeatin", 1.0),
            "Cytokinin Zeatin, Concentration 1 mg/L",
        ),
        (("BAP (mg/L),pH", "1,5.5", "2,5.8", "1,5.8"), (1.0, 5.8), "MS + 1 mg/L BAP, pH 5.8"),
    ],
)
def test_a_medium_is_written_as_labs_write_it(sheet, settings, written):
    assert as_written(layout(*sheet), settings, "MS") == written


@pytest.mark.parametrize(("count", "weights"), [(1, [1]), (2, [1, 2]), (3, [1, 1, 2]), (5, [1, 1, 1, 1, 4])])
def test_the_main_result_weighs_as_much_as_the_others_together_and_at_least_double(count, weights):
    responses = [Response(name=str(number)) for number in range(count)]
    assert Goals(main=responses[-1].name).weights(responses) == weights
    assert Goals().weights(responses) == weights[::-1]


def test_weights_that_were_set_with_no_main_result_stay_as_they_are():
    goals = Goals(aims={"b": Aim(goal="maximize", weight=3)})
    assert goals.weights([Response(name="a"), Response(name="b")]) == [1, 3]


@pytest.mark.slow
def test_a_gains_range_holds_the_true_gain_about_nine_times_in_ten():
    rng, truth, held = np.random.default_rng(0), {0: 1.0, 0.5: 3.0, 1: 4.5, 2: 5.0, 4: 3.5}, []
    for _ in range(60):
        rows = [(dose, rng.poisson(4 * mean) / 4) for dose, mean in truth.items() for _ in range(5)]
        analysis = fit(make_trial(["BAP"], [Response(name="Shoots", low=0)], rows))
        (against,) = against_controls(analysis, Goals(), Controls(), [(2.0,)])
        held.append(against.gains["Shoots"].low <= truth[2] - truth[0] <= against.gains["Shoots"].high)
    assert 0.8 <= np.mean(held) <= 0.99


@pytest.mark.parametrize(("named", "has_gain"), [(("BAP", 0.0), True), (("Zeatin", 1.0), False)])
def test_none_of_one_cytokinin_is_the_tested_control_but_another_cytokinin_is_not(named, has_gain):
    means = {"None,0": 1, "BAP,1": 4, "BAP,2": 6, "TDZ,1": 5, "TDZ,2": 3}
    text = "Cytokinin,Concentration (mg/L),Shoots\n" + "".join(
        f"{s},{y + e}\n" for s, y in means.items() for e in (0, 0.4)
    )
    analysis = fit(sheets.read(text.encode(), "trial.csv").trial)
    (against,) = against_controls(analysis, Goals(), Controls.of(analysis.factors, named), [("BAP", 2.0)])
    assert bool(against.gains) == has_gain
