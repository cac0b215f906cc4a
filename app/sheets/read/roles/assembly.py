"""Puts the columns together as a trial."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from app.errors import TooLargeError
from app.lab.trial import Factor, Observation, Response, RoundId, Setting, Trial
from app.lab.trial.background import Background
from app.lab.trial.capacity import check_capacity
from app.lab.trial.scorings import ScoredTrial, Series
from app.sheets import scoring_columns
from app.sheets.read.cells import outcomes
from app.sheets.read.cells.amounts import Amounts
from app.sheets.read.cells.results import ResultColumn, read_results
from app.sheets.read.cells.settings import SettingColumn, read_settings
from app.sheets.read.files.cells import Workbook
from app.sheets.read.journal import Journal, quoted, rows_with
from app.sheets.read.reasons import Reason, Why
from app.sheets.read.roles import matching
from app.sheets.read.roles.companions import find_companions
from app.sheets.read.roles.constants import HELD, Constants
from app.sheets.read.roles.naming import BLOCK_PREFIX
from app.sheets.read.roles.restated import watch_restated
from app.sheets.read.roles.roles import assign_roles
from app.sheets.read.roles.scorings import read_scorings
from app.sheets.read.roles.uses import Use, fields_of
from app.sheets.read.roles.vessels import labels, vessel_names
from app.sheets.read.table import Origin, Table, unique

NOTHING = Trial((), ())


@dataclass
class Assembly:
    """A table's trial, with what was decided about each column on the way."""

    table: Table
    workbook: Workbook
    known: Trial
    background: Background
    journal: Journal
    earlier: dict[str, Setting] = field(default_factory=dict)
    factors: dict[Use, Factor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.uses = [Use(column) for column in self.table.fields]
        self.amounts = Amounts(self.table, self.workbook, self.journal)
        matching.match_former_names(self.uses, self.known, self.background.former_names, self.journal)
        matching.match_by_name(self.uses, self.known, self.journal)
        self.constants = Constants(self.uses, self.background, self.amounts)
        assign_roles(self.uses, self.journal)
        if self.known.factors:
            self.constants.reconsider_unvaried()
        self._is_matched = matching.match_by_asking(self.uses, self.known, self.journal)
        self.known = matching.with_earlier_units(self.uses, self.known, self.journal)
        companions = find_companions(self.uses, self.amounts)
        self.results = [read_results(use, own_companions, self.amounts) for use, own_companions in companions.items()]
        watch_restated(self.results, self.journal)
        self._measured = [any(row) for row in zip(*(column.results for column in self.results), strict=True)]
        self._measured = self._measured or [False] * len(self.table)
        settings = self._settings()
        blocks = self._blocks()
        observations, series = self._with_scorings(self._observations(settings, blocks))
        new = [column.response for column in self.results if not column.use.known]
        responses = (*self.known.responses, *new, *self._combined(observations, series))
        typed = Trial(tuple(column.factor for column in settings), responses, tuple(observations), tuple(blocks))
        self.scored = ScoredTrial(typed, series)
        self.trial = self.scored.counted
        self._report()

    def _settings(self) -> list[SettingColumn]:
        journal, rows = self.journal, len(self.table)
        columns = []
        for i, factor in enumerate(self.known.factors):
            levels = sorted({row.settings[i] for row in self.known.observations})
            if use := next((use for use in self.uses if use.known is factor), None):
                columns.append(read_settings(use, self.amounts, self._measured, levels))
                self.factors[use] = factor
                continue
            question = f'The file has no column for "{factor.name}". What was it in this round?'
            key = f"this round:{factor.name}"
            setting = matching.ask_setting(factor, key, question, levels, journal) if self._is_matched else None
            columns.append(SettingColumn(factor, [setting] * rows))
        new = {
            use: read_settings(use, self.amounts, self._measured, [])
            for use in self.uses
            if use.is_factor and not use.known
        }
        steady = [use for use, column in new.items() if len(set(column.settings) - {None}) == 1]
        is_settled = not (self.known.factors or journal.is_waiting or journal.problems)
        for use, column in new.items():
            # Two spellings, or a blank in a row without results, made it seem to vary.
            if is_settled and use in steady and len(steady) < len(new) and not use.is_fixed:
                use.hold_constant()
            elif self._is_wanted(use, column):
                columns.append(column)
                self.factors[use] = column.factor
        for use, column, before in self.constants.varied(self._measured):
            columns.append(column)
            self.factors[use], self.earlier[column.factor.name] = column.factor, before
        if titled := self.constants.cultivar_in_title([column.factor for column in columns]):
            columns.append(titled)
            self.earlier[titled.factor.name] = self.background.cultivar
        self.constants.settle(self._measured)
        return columns

    def _is_wanted(self, use: Use, column: SettingColumn) -> bool:
        """A new factor needs its setting in the earlier rounds, and is no factor if it has never changed."""
        if not self.known.factors or not self._is_matched:
            return True
        levels = sorted({setting for setting in column.settings if setting is not None})
        question = f'"{use.name}" is new. What was it in the earlier rounds?'
        likely = self.constants.likely_earlier(use, levels)
        before = matching.ask_setting(column.factor, f"earlier:{use.name}", question, levels, self.journal, likely)
        if [before] == levels and use.reason is not Reason.CHOSEN:
            use.hold_constant(HELD)
            return False
        if before is not None:
            self.earlier[use.name] = before
        return True

    def _blocks(self) -> dict[str, list[str]]:
        blocks = {name: [""] * len(self.table) for name in self.known.blocks}
        for use in self.uses:
            if use.role == "block":
                blocks[use.block or unique(use.name.removeprefix(BLOCK_PREFIX), blocks)] = labels(
                    [use.field], len(self.table)
                )
        return blocks

    def _observations(self, settings: list[SettingColumn], blocks: dict[str, list[str]]) -> dict[int, Observation]:
        """By their place in the table."""
        count, journal = len(self.table), self.journal
        vessels = vessel_names(self.uses, count, journal)
        rounds = labels(fields_of(self.uses, "round"), count)
        scored = labels(fields_of(self.uses, "scoring")[:1], count)
        names = [column.response.name for column in self.results]
        treatments = list(zip(*(column.settings for column in settings), strict=True)) or [()] * count
        complete = {row: tuple(setting for setting in row if setting is not None) for row in set(treatments)}
        block_labels = list(zip(*blocks.values(), strict=True)) or [()] * count
        rows: dict[int, Observation] = {}
        for i, results in enumerate(zip(*(column.results for column in self.results), strict=True)):
            if self._measured[i] and len(treatment := complete[treatments[i]]) == len(settings):
                by_response = {name: result for name, result in zip(names, results, strict=True) if result}
                sheet, row = self.table.origins[i]
                rows[i] = Observation(
                    treatment, by_response, rounds[i], block_labels[i], vessels[i], scored[i], sheet, row or None
                )
        if self.results:
            measured = {origin for origin, has in zip(self.table.origins, self._measured, strict=True) if has}
            measured |= {origin for origin, _ in journal.faulty}
            journal.skip(
                (origin for origin in self.table.origins if origin not in measured and origin.row),
                "rows without results",
            )
        return rows

    def _with_scorings(self, rows: dict[int, Observation]) -> tuple[list[Observation], dict[RoundId, Series]]:
        """The rows of every scoring, and each round's series."""
        scoring = next((each for each in fields_of(self.uses, "scoring")[:1] if each.counts), None)
        if scoring is None:
            return list(rows.values()), {}
        explants = labels(fields_of(self.uses, "explant"), len(self.table))
        for i, row in rows.items():
            row.explant = explants[i]
        if scoring.name == scoring_columns.NAME and scoring_columns.are_among(self.table.names):
            return list(rows.values()), scoring_columns.read_stated(rows, self.table, self.results, self.journal)
        if len(scoring.counts) > 1:
            undated = [i for i in rows_with(scoring, [""]) if i in rows]
            self.journal.bad_cells(self.table, scoring, undated, "is empty.", "Type when this row was scored.")
        placed, series = read_scorings(rows, scoring, self.results, self.journal)
        unplaced = {(row.sheet, row.row) for row in rows.values()} - {(row.sheet, row.row) for row in placed}
        self.journal.skip((Origin(sheet, row) for sheet, row in unplaced if row), "rows of no scoring")
        return placed, series

    def _combined(self, observations: list[Observation], series: dict[RoundId, Series]) -> list[Response]:
        choices = {column.use.name: column.response for column in self.results if column.successes is not None}
        taken = {*self.table.names, *(factor.name for factor in self.known.factors)}
        made = []
        for name, parts in self.journal.answers.combined.items():
            if name in taken or not name.strip() or not parts or not set(parts) <= set(choices):
                fix = (
                    f"Give it a name of its own, and choose among {quoted(choices) or 'columns of outcomes in words'}."
                )
                self.journal.problem(f'"{name}" can\'t be made from {quoted(parts) or "nothing"}.', fix)
                continue
            outcomes.combine(name, [choices[part] for part in parts], observations, series)
            self.journal.note(f'"{name}" is the share of rows where {quoted(parts)} all went well.')
            if name not in {response.name for response in self.known.responses}:
                goal = self.journal.answer(name).goal or "maximize"
                made.append(Response(name=name, unit="%", goal=goal, low=0, high=100, out_of=outcomes.EACH_ROW))
        return made

    def _report(self) -> None:
        journal, trial = self.journal, self.trial
        unused: dict[Why, list[str]] = defaultdict(list)
        for use in self.uses:
            if (
                use.role == "ignore"
                and use.reason not in (Reason.CHOSEN, Reason.SPLIT)
                and use not in self.constants.kept
            ):
                unused[use.reason].append(use.name)
        for reason, names in unused.items():
            journal.note(f"Not used, as {reason}: {quoted(names, 10)}.")
        shared = Counter(
            (r.settings, r.round, r.blocks, r.vessel, next(iter(r.results))) for r in trial.observations if r.vessel
        )
        if max(shared.values(), default=0) > 1:
            names = [column.name for column in fields_of(self.uses, "vessel")]
            journal.note(f"Rows of a treatment with the same {quoted(names)} are averaged, and count as one replicate.")
        if not trial.factors and not journal.is_waiting:
            journal.problem("No column says what was set.", "Mark a column as a factor, or add one such as BA (mg/L).")
        if not self.results:
            journal.problem("No column holds results.", "Mark a column of numbers as a response, or add the results.")
        elif not trial.observations and not journal.problems and not journal.is_waiting:
            journal.problem("No row holds a result.", "Enter at least one number, or leave out fewer rows.")
        for name in {factor.name for factor in trial.factors} & {response.name for response in trial.responses}:
            journal.problem(f'"{name}" has another role in the earlier rounds.', "Give it that role, or another name.")
        sizes = {
            "factors": trial.factors,
            "responses": trial.responses,
            "treatments": {r.settings for r in trial.observations},
        }
        for what, items in sizes.items():
            try:
                check_capacity(what, len(items), journal.filename)
            except TooLargeError as error:
                journal.refuse(error)

    def result_of(self, use: Use) -> ResultColumn | None:
        return next((column for column in self.results if column.use is use), None)
