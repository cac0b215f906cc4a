"""Give tables of their own to each round's treatments, the controls, and the changes behind the history."""

import secrets
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Json = dict[str, Any]
# What a scoring sheet's "Lost" column may have held for a vessel that was not lost.
NOT_LOST = {"no", "n", "não", "nao", "non", "none", "false", "falso", "0", "-", "–", "—", "−", "n/a", "na", "ok"}
CHANGED = {
    "round_id": "rounds",
    "upload_id": "uploads",
    "observation_id": "observations",
    "vessel_id": "vessels",
    "planned_treatment_id": "planned_treatments",
    "control_id": "controls",
}


def upgrade() -> None:
    _add()
    db, schema = op.get_bind(), sa.MetaData()
    schema.reflect(db, only=["experiments", "factors", "edits", "jobs", "choices", "protocols", "controls", "vessels"])
    schema.reflect(db, only=["observations", "planned_treatments"])
    changes = []
    for experiment in db.execute(sa.select(schema.tables["experiments"])).all():
        converter = _Converter(db, schema, experiment)
        converter.rounds()
        converter.controls()
        converter.lost_vessels()
        converter.choices()
        converter.jobs()
        changes += converter.changes()
    _drop()
    # Last, because SQLite rebuilds the tables that it refers to.
    table = _create(
        "changes",
        {"edit_id": "edits"},
        CHANGED,
        sa.Column("before", sa.JSON, nullable=False),
        sa.Column("after", sa.JSON, nullable=False),
    )
    op.bulk_insert(table, [dict.fromkeys(CHANGED) | change for change in changes])


def _create(name: str, required: dict[str, str], optional: dict[str, str], *columns: sa.Column[Any]) -> sa.Table:
    """A table with links to others, each given as its column and the table that it leads to."""
    links = required | optional
    table = op.create_table(
        name,
        sa.Column("id", sa.Integer, nullable=False),
        *(sa.Column(link, sa.Integer, nullable=link in optional) for link in links),
        *columns,
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
        *(sa.ForeignKeyConstraint([link], [f"{to}.id"], name=f"fk_{name}_{link}") for link, to in links.items()),
    )
    for link in links:
        op.create_index(f"ix_{name}_{link}", name, [link])
    return table


def _add() -> None:
    for table, column in (("factors", "unused"), ("responses", "unused"), ("responses", "added_later")):
        op.add_column(table, sa.Column(column, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("uploads", sa.Column("answered_from", sa.Text, nullable=False, server_default=""))
    op.add_column("uploads", sa.Column("reread_of", sa.Integer))
    op.add_column("rounds", sa.Column("token", sa.Text, nullable=False, server_default=""))
    op.add_column("rounds", sa.Column("notes", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("rounds", sa.Column("frozen", sa.JSON))
    op.add_column("vessels", sa.Column("treatment", sa.Integer, nullable=False, server_default="0"))
    op.add_column("vessels", sa.Column("note", sa.Text, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("number", sa.Integer, nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("method", sa.JSON))
    _create(
        "planned_treatments",
        {"round_id": "rounds"},
        {},
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("planned", sa.JSON, nullable=False),
        sa.Column("made", sa.JSON, nullable=False),
        sa.Column("role", sa.String(20), nullable=False),
        sa.Column("why", sa.Text, nullable=False),
        sa.Column("predicted", sa.JSON, nullable=False),
    )
    _create(
        "controls",
        {"experiment_id": "experiments"},
        {"round_id": "rounds"},
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("adopted_at", sa.DateTime),
        sa.Column("deleted_at", sa.DateTime),
    )
    op.create_table(
        "receipts",
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("reply", sa.LargeBinary),
        sa.PrimaryKeyConstraint("digest", name="pk_receipts"),
    )
    op.create_index("ix_receipts_created_at", "receipts", ["created_at"])


def _drop() -> None:
    op.drop_table("protocols")
    for table, column in (("experiments", "control"), ("rounds", "plan"), ("observations", "version")):
        op.drop_column(table, column)
    with op.batch_alter_table("vessels") as vessels:
        vessels.drop_column("treatment_id")
    with op.batch_alter_table("edits") as edits:
        edits.drop_column("observation_id")
        edits.drop_column("rounds")


class _Converter:
    """Converts the records of one experiment."""

    def __init__(self, db: sa.Connection, schema: sa.MetaData, experiment: sa.Row[Any]) -> None:
        self.db, self.tables, self.experiment = db, schema.tables, experiment
        self.factors = self._rows("factors", experiment_id=experiment.id)
        self.round_rows = self._rows("rounds", experiment_id=experiment.id)
        self.treatments = {row.id: row.settings for row in self._rows("treatments", experiment_id=experiment.id)}
        self.named_controls: list[Json] = []

    def _rows(self, name: str, *columns: str, **where: object) -> list[sa.Row[Any]]:
        table = self.tables[name]
        query = sa.select(*([table.c[column] for column in columns] or table.c)).filter_by(**where)
        return list(self.db.execute(query.order_by(table.c.id)))

    def _update(self, name: str, id_: object, **values: object) -> None:
        self.db.execute(sa.update(self.tables[name]).filter_by(id=id_).values(**values))

    def _keyed(self, settings: list[Any]) -> Json:
        """Settings were stored in the order of the factors that there were then."""
        return {factor.key: value for factor, value in zip(self.factors, settings, strict=False)}

    def _whole(self, settings: Json) -> tuple[Any, ...]:
        return tuple(settings.get(factor.key, factor.earlier["setting"]) for factor in self.factors)

    def rounds(self) -> None:
        for round_ in self.round_rows:
            self._update("rounds", round_.id, token=secrets.token_hex(5))
            if round_.kind != "uploaded":
                self._planned_round(round_)

    def _planned_round(self, round_: sa.Row[Any]) -> None:
        plan = round_.plan
        if round_.kind == "planned":
            treatments = [each | {"predicted": {}} for each in plan["treatments"]]
            self._update("rounds", round_.id, notes=plan.get("notes", []))
        else:
            treatments = [
                {
                    "settings": self._keyed(settings),
                    "role": "control" if settings in plan["controls"] else "design",
                    "why": "",
                    "predicted": predicted,
                }
                for settings, predicted in zip(plan["treatments"], plan["predictions"], strict=True)
            ]
            as_planned = all(settings in plan["treatments"] for settings in plan["controls"])
            named = [] if as_planned else [self._keyed(settings) for settings in plan["controls"]]
            terms = {name: plan[name] for name in ("vessels", "goals", "basis")}
            self._update("rounds", round_.id, frozen=terms | {"named_controls": named})
        made = {self._whole(planned): used for planned, used in plan.get("made", ())}
        # A suggested round only repeated the control that there was.
        names_its_control = round_.kind == "validation" or any(each["role"] == "design" for each in treatments)
        # Treatments were numbered in the order of their settings.
        numbers = {each: n for n, each in enumerate(sorted({self._whole(t["settings"]) for t in treatments}), 1)}
        for each in treatments:
            planned = each.pop("settings")
            whole = self._whole(planned)
            values = each | {"number": numbers[whole], "planned": planned, "made": made.get(whole, planned)}
            self.db.execute(sa.insert(self.tables["planned_treatments"]).values(round_id=round_.id, **values))
            if each["role"] == "control" and names_its_control:
                self.named_controls.append({"round_id": round_.id, "settings": planned, "at": round_.created_at})
        for vessel in self._rows("vessels", round_id=round_.id):
            self._update("vessels", vessel.id, treatment=numbers[self._whole(self.treatments[vessel.treatment_id])])

    def controls(self) -> None:
        """Each that a round named, and each protocol, in the order in which they came."""
        controls = list(self.named_controls)
        for round_ in self.round_rows:
            for protocol in self._rows("protocols", round_id=round_.id):
                when = protocol.adopted_at
                withdrawn = None if round_.status == "scored" else when
                adopted = {"at": when, "adopted_at": when, "deleted_at": withdrawn}
                controls.append({"round_id": round_.id, "settings": self.treatments[protocol.treatment_id]} | adopted)
        controls.sort(key=lambda control: control["at"])
        present = self.experiment.control
        if present and all(self._whole(control["settings"]) != self._whole(present) for control in controls):
            controls.append({"settings": present, "at": None})
        for control in controls:
            del control["at"]
            self.db.execute(sa.insert(self.tables["controls"]).values(experiment_id=self.experiment.id, **control))

    def lost_vessels(self) -> None:
        """A lost vessel's results no longer count, so an analysis that counted some is behind the data."""
        counted = False
        for round_ in self.round_rows:
            for vessel in self._rows("vessels", round_id=round_.id):
                if vessel.lost.strip(" .").casefold() in NOT_LOST:
                    self._update("vessels", vessel.id, lost="")
                elif vessel.lost and not round_.deleted_at:
                    rows = self._rows("observations", "id", round_id=round_.id, vessel=vessel.code, deleted=False)
                    counted |= bool(rows)
        if counted:
            self._update("experiments", self.experiment.id, data_version=self.experiment.data_version + 1)

    def choices(self) -> None:
        for analysis in self._rows("analyses", "id", experiment_id=self.experiment.id):
            for choice in self._rows("choices", analysis_id=analysis.id):
                self._update("choices", choice.id, settings=self._keyed(choice.settings))

    def jobs(self) -> None:
        """A method that no analysis has used yet belongs to the job that is to use it, if there is one."""
        jobs = sorted(self._rows("jobs", experiment_id=self.experiment.id), key=lambda job: job.created_at)
        for number, job in enumerate(jobs, 1):
            self._update("jobs", job.id, number=number)
            if job.kind == "analyse" and job.status in ("queued", "running"):
                self._update("jobs", job.id, method=self.experiment.method)
        for analysis in self._rows("analyses", "method", experiment_id=self.experiment.id)[-1:]:
            self._update("experiments", self.experiment.id, method=analysis.method)

    def changes(self) -> list[Json]:
        changes, rounds = [], {round_.number: round_ for round_ in self.round_rows}
        for edit in self._rows("edits", experiment_id=self.experiment.id):
            own: list[Json] = []
            if edit.observation_id:
                differing = [name for name in edit.after if edit.before[name] != edit.after[name]]
                before, after = ({name: state[name] for name in differing} for state in (edit.before, edit.after))
                own.append({"observation_id": edit.observation_id, "before": before, "after": after})
                self._update("edits", edit.id, before={}, after={})
            for number in edit.rounds if not edit.undone_at else ():
                own += self._results_added(rounds[number])
            changes += [change | {"edit_id": edit.id} for change in own]
        self._withdraw_undone_uploads()
        return changes

    def _results_added(self, round_: sa.Row[Any]) -> list[Json]:
        added = {"before": {"deleted": True}, "after": {"deleted": False}}
        changes = [{"upload_id": round_.upload_id} | added] if round_.upload_id else []
        if round_.kind == "uploaded":
            return [*changes, {"round_id": round_.id} | added]
        rows = self._rows("observations", "id", "row", round_id=round_.id, deleted=False)
        changes += [{"observation_id": each.id} | added for each in rows if each.row]
        return [*changes, {"round_id": round_.id, "before": {"status": "growing"}, "after": {"status": "scored"}}]

    def _withdraw_undone_uploads(self) -> None:
        """Until now, only a file's rounds said that it had been undone."""
        standing: dict[int | None, bool] = defaultdict(bool)
        for round_ in self.round_rows:
            standing[round_.upload_id] |= not round_.deleted_at
        for round_ in self.round_rows:
            if round_.upload_id and not standing[round_.upload_id]:
                self._update("uploads", round_.upload_id, deleted_at=round_.deleted_at)
