"""Every scoring of a file is read, one counts, and a tidy download reads back the same."""

import random
from dataclasses import replace

import pytest

from app.lab.trial.scorings import ScoredTrial
from app.sheets.write.trial_files import tidy_csv, tidy_xlsx
from tests.sheets.helpers import means, ready

STATES = """
    NaOCl (%),Tube,Week,Survival,Contaminated
    1,1,2,yes,yes
    1,2,2,no,no
    2,3,2,yes,no
    2,4,2,yes,no
    1,1,10,yes,no
    1,2,10,yes,no
    2,3,10,yes,no
    2,4,10,no,yes
"""
WORDS = "NaOCl (%),Tube,Week,Status\n1,1,2,contaminated\n1,2,2,slow\n2,3,2,clean\n1,1,4,clean\n1,2,4,clean\n2,3,4,clean"
DAILY = "GA3 (mg/L),Dish,Day,Germinated\n" + "".join(
    f"{dose},{dish},{day},{count + dish}\n"
    for dose, dishes in ((0, (1, 2)), (100, (3, 4)))
    for dish in dishes
    for day, count in ((2, 5), (4, 3), (6, 0))
)
DATED = "BA (mg/L),Jar,Scored,Shoots\n0,1,2030-01-05,1\n1,2,2030-01-06,2\n0,1,2030-02-05,3\n1,2,2030-02-06,8\n"
SUBCULTURES = "BA (mg/L),Jar,Subculture,Shoots\n0,1,1,2\n1,2,1,7\n0,1,2,2\n1,2,2,3\n"
ROUNDS = "Round,BA (mg/L),Jar,Week,Shoots\n1,0,1,2,1\n1,1,2,2,2\n1,0,1,6,3\n1,1,2,6,4\n2,0,1,8,5\n2,1,2,8,6\n"
FILES = {
    "yes and no": (STATES, {}),
    "combined": (STATES, {"combined": {"Clean and alive": ["Survival", "Contaminated"]}}),
    "words": (WORDS, {"columns": {"Status": {"successes": ["clean"], "goal": "maximize"}}}),
    "added up": (DAILY, {"replies": {"role:Day": "scoring", "falls:Germinated": "new", "scoring": "4"}}),
    "dates": (DATED, {}),
    "subcultures": (SUBCULTURES, {"columns": {"Subculture": {"role": "scoring"}}}),
    "rounds": (ROUNDS, {"replies": {"scoring": "2"}}),
}


def read(name):
    text, answers = FILES[name]
    return ready(text, **answers)


def choosing(scored, name):
    return replace(scored, series={round_: each.choosing(name) for round_, each in scored.series.items()})


def values(trial):
    return sorted(
        (row.settings, row.scored, [each.value for each in row.results.values()]) for row in trial.observations
    )


@pytest.mark.parametrize(
    ("file", "scorings"),
    [
        ("yes and no", [("Week 2", "week"), ("Week 10", "week")]),
        ("subcultures", [("Subculture 1", "subculture"), ("Subculture 2", "subculture")]),
        ("dates", [(day, "date") for day in ("2030-01-05", "2030-01-06", "2030-02-05", "2030-02-06")]),
    ],
)
def test_scorings_have_a_kind_and_an_order_and_keep_all_their_rows(file, scorings):
    scored = read(file).scored
    (series,) = scored.series.values()
    assert [(each.name, each.kind) for each in series.scorings] == scorings
    assert len(scored.typed.observations) == len(FILES[file][0].split()) - 2


def test_an_explant_that_was_contaminated_or_dead_stays_so():
    found = read("combined")
    assert means(found, "Contaminated") == {1: 50, 2: 50}
    assert means(found, "Survival") == {1: 50, 2: 50}
    assert means(found, "Clean and alive") == {1: 0, 2: 50}
    assert means(read("words"), "Status") == {1: 50, 2: 100}


def test_an_excluded_loss_overrules_nothing():
    scored = read("yes and no").scored
    first = scored.typed.observations[0].results
    first["Contaminated"] = first["Contaminated"]._replace(excluded="misread")
    rows = ScoredTrial(scored.typed, scored.series).counted.observations
    assert [row.results["Contaminated"].value for row in rows if row.vessel == "1"] == [0]


@pytest.mark.parametrize("seed", range(10))
def test_what_counts_at_each_scoring_is_what_a_person_works_out(seed):
    draw, weeks = random.Random(seed), (2, 4, 10)
    jars = {jar: [(draw.randrange(9), draw.randrange(0, 60, 20)) for _ in weeks] for jar in range(1, 7)}
    lines = [
        f"{jar % 3},{jar},{w},{s + w},{c}" for jar, own in jars.items() for w, (s, c) in zip(weeks, own, strict=True)
    ]
    draw.shuffle(lines)
    text = "\n".join(["BA (mg/L),Jar,Week,Shoots,Contamination (%)", *lines])
    replies = {"role:Week": "scoring", "losses:Contamination (%)": "highest", "falls:Shoots": "all"}
    scored = ready(text, replies=replies).scored
    for at, week in enumerate(weeks):
        rows = choosing(scored, f"Week {week}").counted.observations
        got = sorted((int(row.vessel), name, each.value) for row in rows for name, each in row.results.items())
        expected = [(jar, "Shoots", own[at][0] + week) for jar, own in jars.items()]
        expected += [(jar, "Contamination (%)", max(c for _, c in own[: at + 1])) for jar, own in jars.items()]
        assert got == sorted(expected)


@pytest.mark.parametrize("write", [tidy_csv, tidy_xlsx])
@pytest.mark.parametrize("file", FILES)
def test_a_tidy_download_has_every_scoring_and_reads_back_the_same(file, write):
    scored = read(file).scored
    back = ready(write(scored), replies={"goal:Status (%)": "maximize"}).scored
    assert values(back.typed) == values(scored.typed)
    assert values(back.counted) == values(scored.counted)
    for before, after in zip(scored.series.values(), back.series.values(), strict=True):
        assert (after.order, after.chosen, [*after.carry.values()]) == (
            before.order,
            before.chosen,
            [*before.carry.values()],
        )
