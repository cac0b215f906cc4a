"""Home's first example is simulated, so its answer can be checked against the truth."""

from app import sheets
from app.lab.analysis.fitting import fit
from app.lab.analysis.method import Method
from app.lab.recommend.goals import Goals
from app.lab.recommend.pick import recommend
from app.services.experiments.examples import CATALOGUE
from benchmarks import example_trial
from tests.support import read_trial


def test_the_first_example_is_what_its_generator_writes_and_says_that_it_is_simulated():
    first = next(iter(CATALOGUE.values()))
    assert first.file == example_trial.FILE.name
    assert "simulated" in first.name
    assert example_trial.FILE.read_text("utf-8") == example_trial.simulate()


def test_it_is_read_with_no_question():
    reading = sheets.read(example_trial.FILE.read_bytes(), example_trial.FILE.name)
    assert (reading.ready, str(reading.subject)) == (True, "Blackberry ‘Chester’, multiplication")
    assert sorted(reading.trial.treatments()) == example_trial.TREATMENTS
    assert [response.goal for response in reading.trial.responses] == ["maximize", "maximize", "minimize"]


def test_its_pick_is_truly_good_and_its_range_holds_the_truth():
    pick = recommend(fit(read_trial(example_trial.FILE), Method()), Goals()).picks[0]
    truth, shoots = example_trial.true_shoots(*pick.settings), pick.predicted["Shoots per explant"]
    assert truth > 0.8 * max(example_trial.true_shoots(*each) for each in example_trial.TREATMENTS)
    assert shoots.low < truth < shoots.high
