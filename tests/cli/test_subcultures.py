"""The commands judge subcultures as the pages do."""

from tests.support import DATA


def test_analyse_picks_what_lasts_warns_of_the_decline_and_says_once_which_scoring_counts(explant):
    _, result, _ = explant("analyse", DATA / "answers" / "subcultures.xlsx", "--json")
    assert result["recommendations"][0]["settings"] == {"BAP (mg/L)": 1}
    assert any("from 7.2 to 2.2 at BAP 3 mg/L" in note for note in result["notes"])
    assert sum("scoring counts: Subculture 3" in note for note in result["notes"]) == 1
