"""Whatever a lab does, in any order, Explant holds just what a plain notebook would.

For a long run, set EXPLANT_TEST_SEQUENCES to a number of sequences such as 200.
"""

import json
import os
from collections import defaultdict
from statistics import fmean

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select

from app.services.analysis import results
from app.services.planning import validations
from app.services.recipes import recipes
from app.services.workspace import Workspace
from app.storage.history_tables import Edit
from tests.lab.recipes.helpers import Technician, weight
from tests.support import LocalApp
from tests.web.steps import planned, submit, table

pytestmark = pytest.mark.slow

FACTORS = ("BA (mg/L)", "NAA (mg/L)", "GA3 (mg/L)")
FORMULAS = ("C12H11N5", "C12H10O2", "C19H22O6")
DOSES = st.sampled_from([0.0, 0.5, 1.0, 2.0])
ANY = st.integers(0, 999)


def one_of(options, index):
    options = sorted(options)
    return options[index % len(options)]


class Notebook(dict):
    """Facts by (what, round, ...). Settings always have all three factors, with 0 for one that isn't in use."""

    def keys_of(self, what):
        return [key[1:] for key in self if key[0] == what and self.get(("stands", key[1]))]

    def settings(self, number, code):
        return self["made", number, self["treatment", number, code]]

    def counted(self):
        """The settings and value of every result that counts, with its round."""
        scored = (key for key in self.keys_of("value") if self["value", *key] is not None)
        return [(self.settings(*key), self["value", *key], key[0]) for key in scored if not self.get(("lost", *key))]

    def means(self, only=None):
        by_treatment = defaultdict(list)
        for treatment, value, number in self.counted():
            if only in (None, number):
                by_treatment[treatment].append(value)
        return {treatment: fmean(values) for treatment, values in by_treatment.items()}


class Lab(RuleBasedStateMachine):
    def __init__(self, installation):
        super().__init__()
        self.client = LocalApp(Workspace(installation)).__enter__()
        self.id, self.notebook, self.rounds, self.serial = 1, Notebook(), {}, 0
        self.undoable = {}
        """By place in the history: the facts before and after."""

    def teardown(self):
        self.client.__exit__()
        self.client.workspace.engine.dispose()

    @property
    def home(self):
        return f"/experiments/{self.id}"

    def overview(self):
        return results.overview(self.client.workspace, self.id)

    def whole(self, settings_):
        names = [factor.name for factor in self.overview().columns.factors]
        return tuple(dict(zip(names, settings_, strict=False)).get(name, 0.0) for name in FACTORS)

    def edits(self):
        with self.client.workspace.session() as db:
            return db.scalars(select(Edit.id).filter_by(experiment_id=self.id).order_by(Edit.id)).all()

    def note(self, facts):
        """Write down what the last line of the history did."""
        if facts := {key: value for key, value in facts.items() if self.notebook.get(key) != value}:
            self.undoable[len(self.edits()) - 1] = {key: self.notebook.get(key) for key in facts}, facts
            self.notebook |= facts

    def fresh_value(self, doses):
        """No two are alike, so that one which is lost or doubled can't hide behind another."""
        self.serial += 1
        return round(3 + 4 * doses[0] - doses[0] ** 2 + doses[1] + self.serial % 7 / 5 + self.serial / 1000, 3)

    def standing(self, *kinds):
        return [number for number, kind in self.rounds.items() if kind in kinds and self.notebook["stands", number]]

    def vessels(self):
        return [key for key in self.notebook.keys_of("treatment") if self.rounds[key[0]] != "uploaded"]

    def add_file(self, treatments, to):
        number = len(self.rounds) + 1
        used = [name for n, name in enumerate(FACTORS) if n == 0 or any(each[n] for each in treatments)]
        used += [f.name for f in self.overview().columns.factors if f.name not in used] if self.rounds else []
        lines, facts = [",".join([*used, "Jar", "Shoots"])], {}
        for index, doses in enumerate(treatments):
            facts["made", number, index] = doses
            for jar in (1, 2):
                code, value = f"U{number}T{index}J{jar}", self.fresh_value(doses)
                facts |= {("treatment", number, code): index, ("value", number, code): value}
                lines.append(",".join([*(str(doses[FACTORS.index(name)]) for name in used), code, str(value)]))
        check = self.client.upload("\n".join(lines), to)
        fields = {k: ["0"] if v == [""] and k.startswith("q") else v for k, v in check.form(check.path).items()}
        page = self.client.post(check.path, fields | {"action": "analyse"})
        assert page.path == self.home, page.text
        self.rounds[number] = "uploaded"
        self.notebook |= facts
        return number

    def add_planned(self, page, kind):
        found = planned(self.client, page.path)
        number = found.round.number
        self.rounds[number], self.notebook["stands", number] = kind, True
        self.notebook |= {("made", number, n): self.whole(each.planned) for n, each in found.treatments.items()}
        self.notebook |= {("treatment", number, vessel.code): vessel.treatment for vessel in found.vessels}

    def type_in(self, number, code, column, text):
        path = f"{self.home}/rounds/{number}"
        name = f"v{int(code.rpartition('-')[2])}-{column}"
        assert submit(self.client, path, "/results", **{name: text}).status == 200

    @initialize()
    def first_upload(self):
        self.add_file([(dose, 0.0, 0.0) for dose in (0.0, 0.5, 1.0, 2.0)], "/uploads")
        self.notebook["stands", 1] = True

    @rule(ba=DOSES, factor=st.sampled_from([0, 1, 2]))
    def upload_perhaps_with_a_new_factor(self, ba, factor):
        treatments = [tuple(dose if n == factor else ba if n == 0 else 0.0 for n in range(3)) for dose in (0.25, 0.75)]
        self.note({("stands", self.add_file(treatments, f"{self.home}/uploads")): True})

    @rule(new=st.sampled_from([None, *FACTORS[1:]]))
    def plan_perhaps_with_a_new_factor(self, new):
        self.client.post(f"{self.home}/analyses")
        is_new = new and all(factor.name != new for factor in self.overview().columns.factors)
        form = f"&new-name={new}&new-low=0&new-high=1&new-earlier=0" if is_new else ""
        page = self.client.get(f"{self.home}/next?vessels=8&replicates=2{form}")
        self.add_planned(self.client.post(*page.forms[-1]), "planned")

    @rule()
    def validate(self):
        self.client.post(f"{self.home}/analyses")
        self.add_planned(submit(self.client, f"{self.home}/validation/new", vessels="2", action="start"), "validation")

    @precondition(lambda self: self.vessels())
    @rule(which=ANY, dose=DOSES)
    def change_a_treatment(self, which, dose):
        number, code = one_of(self.vessels(), which)
        treatment = self.notebook["treatment", number, code]
        path = f"{self.home}/rounds/{number}?change={treatment}"
        assert submit(self.client, path, f"/treatments/{treatment}", made_0=dose).status == 200
        self.note({("made", number, treatment): (dose, *self.notebook.settings(number, code)[1:])})

    @precondition(lambda self: self.vessels())
    @rule(which=st.lists(ANY, min_size=1, max_size=3), clear=st.sampled_from([False, False, False, True]))
    def score(self, which, clear):
        for index in which:
            key = one_of(self.vessels(), index)
            value = None if clear else self.fresh_value(self.notebook.settings(*key))
            self.type_in(*key, "r0", str(value or ""))
            self.note({("value", *key): value})

    @precondition(lambda self: self.vessels())
    @rule(which=ANY)
    def lose_a_vessel_or_find_it_again(self, which):
        key = one_of(self.vessels(), which)
        cause = None if self.notebook.get(("lost", *key)) else "Died"
        self.type_in(*key, "lost", cause or "")
        self.note({("lost", *key): cause})

    @rule(which=ANY)
    def correct(self, which):
        key = one_of([key for key in self.notebook.keys_of("value") if self.notebook["value", *key]], which)
        trial = results.trial(self.client.workspace, self.id, self.overview().experiment.data_version)
        (row,) = (row for row in trial.observations if row.results["Shoots"].value == self.notebook["value", *key])
        value = self.fresh_value(self.notebook.settings(*key))
        assert submit(self.client, f"{self.home}/rows/{row.id}", r0=value).status == 200
        self.note({("value", *key): value})

    @precondition(lambda self: self.undoable)
    @rule(back=st.integers(0, 3))
    def undo(self, back):
        place = one_of(self.undoable, -1 - back)
        before, after = self.undoable[place]
        is_latest = place == len(self.edits()) - 1
        page = self.client.post(f"{self.home}/edits/{self.edits()[place]}/undo")
        if page.status == 409:
            assert not is_latest, page.text
            return
        assert page.status == 200
        assert all(self.notebook.get(key) == value for key, value in after.items()), "it replaced a later change"
        del self.undoable[place]
        self.note(before)

    @precondition(lambda self: any(self.notebook.means(number) for number in self.standing("validation")))
    @rule(which=ANY)
    def finish_and_adopt(self, which):
        number = one_of([each for each in self.standing("validation") if self.notebook.means(each)], which)
        self.client.post(f"{self.home}/rounds/{number}/results", {"action": "finish-even-so"})
        tested = validations.validation(self.client.workspace, self.id, number).outcome.treatments[0].settings
        page = self.client.post(f"{self.home}/validation/{number}/protocol", {"settings": json.dumps(tested)})
        assert "Your protocol" in page.text

    @rule()
    def export_and_go_on_with_the_import(self):
        exported = self.client.request("GET", f"{self.home}/export").content
        self.id = int(self.client.upload(exported, "/import", "a.explant").path.rpartition("/")[2])

    @invariant()
    def no_value_is_lost_or_doubled(self):
        rows = [row for row in table(self.client, f"{self.home}/data.csv") if row["Shoots"]]
        stored = sorted((_doses(row), float(row["Shoots"])) for row in rows)
        assert stored == sorted(each[:2] for each in self.notebook.counted())

    @invariant()
    def every_page_has_the_same_means(self):
        expected, overview = self.notebook.means(), self.overview()
        queries = [""] if overview.result.stale else ["", f"?analysis={overview.result.record.analysis_id}"]
        for query in queries:
            rows = table(self.client, f"{self.home}/tables/means.csv{query}")
            means = {_doses(row): float(mean) for row in rows if (mean := row["Shoots"])}
            assert means == pytest.approx(expected, rel=1e-4)
        plotted = self.client.get(f"{self.home}/data").response.text.partition('application/json">')[2]
        traces = json.loads(plotted.partition("</script>")[0])["data"]
        points = [value for trace in traces for value in trace["x" if "error_x" in trace else "y"]]
        assert sorted(points) == pytest.approx(sorted(expected.values()), rel=1e-4)
        for number in self.standing("validation"):
            reply = self.client.request("GET", f"/api{self.home}/validations/{number}").json()
            if reply["treatments"]:
                observed = sorted(each["results"]["Shoots"]["observed"] for each in reply["treatments"])
                assert observed == pytest.approx(sorted(self.notebook.means(number).values()))
        for tab in ("", "/next"):
            assert self.client.get(self.home + tab).status == 200

    @invariant()
    def each_pack_makes_its_rounds_settings(self):
        for number in self.standing("planned", "validation")[-2:]:
            page = self.client.get(f"{self.home}/rounds/{number}/pack")
            if page.path.endswith("/setup"):
                assert self.client.post(*page.forms[0]).status == 200
            _, vessels = recipes.round_vessels(self.client.workspace, self.id, number)
            pack = recipes.pack(recipes.review_setup(self.client.workspace, self.id), vessels, 30, 100)
            technician = Technician(pack.inventory)
            technician.prepare(pack.preparations)
            if pack.common:
                technician.keep("Common mix", *technician.follow(pack.common_steps))
            media = {medium.name: technician.make(medium.batch.steps()) for medium in pack.media}
            for treatment in pack.treatments:
                made = [media[treatment.medium].get(formula, 0) * weight(formula) for formula in FORMULAS]
                wanted = self.notebook["made", number, treatment.number]
                assert made == pytest.approx(wanted, rel=0.01)


def _doses(row):
    return tuple(float(row.get(name, 0)) for name in FACTORS)


def test_any_sequence_of_actions_keeps_to_a_plain_notebook(new_installation):
    sequences = int(os.environ.get("EXPLANT_TEST_SEQUENCES", "3"))
    chosen = settings(
        max_examples=sequences, stateful_step_count=14, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(lambda: Lab(new_installation("sqlite")), settings=chosen)
