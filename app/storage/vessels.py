"""A round's vessels in and out of their table."""

import re
from collections.abc import Sequence
from zlib import crc32

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.lab.planning.vessels import BLOCK, Vessel, arrange, check_replication
from app.lab.trial import Settings
from app.storage import trials
from app.storage.round_tables import VesselRecord
from app.storage.tables import Round


def create(
    db: Session, round_: Round, treatments: Sequence[Settings], replicates: int, blocks: int = 1
) -> list[Vessel]:
    """Give each treatment its vessels. Each of `treatments` has a setting for every factor of the experiment."""
    experiment, distinct = round_.experiment, sorted(set(treatments))
    seed = crc32(repr((round_.number, distinct)).encode())
    # R2 for Round 2 and V1 for Validation 1, so that a jar says where it belongs.
    prefix = round_.name[0] + ".".join(re.findall(r"\d+", round_.name))
    vessels = arrange(distinct, replicates, blocks, prefix, seed)
    ids = trials.treatment_ids(db, experiment, distinct)
    db.add_all(
        VesselRecord(round_id=round_.id, treatment_id=ids[v.settings], code=v.code, block=v.block, position=v.position)
        for v in vessels
    )
    if blocks > 1 and BLOCK not in experiment.blocks:
        experiment.blocks = [*experiment.blocks, BLOCK]
    db.flush()
    return vessels


def add(db: Session, round_: Round, settings: Settings) -> str:
    """One more vessel, at the end of the shelf. Returns its code."""
    last = records(db, round_)[-1]
    position, treatment = last.position + 1, trials.treatment_ids(db, round_.experiment, [settings])[settings]
    check_replication(1, position)
    prefix, _, digits = last.code.rpartition("-")
    code = f"{prefix}-{position:0{len(digits)}d}"
    db.add(VesselRecord(round_id=round_.id, treatment_id=treatment, code=code, block=last.block, position=position))
    return code


def records(db: Session, round_: Round) -> Sequence[VesselRecord]:
    return db.scalars(select(VesselRecord).filter_by(round_id=round_.id).order_by(VesselRecord.position)).all()


def of_round(db: Session, round_: Round) -> list[Vessel]:
    """In shelf order. An uploaded round has none."""
    settings, own = trials.treatments(db, round_.experiment), records(db, round_)
    numbers = {each: number for number, each in enumerate(sorted({settings[v.treatment_id] for v in own}), 1)}
    return [
        Vessel(v.code, settings[v.treatment_id], v.block, v.position, numbers[settings[v.treatment_id]]) for v in own
    ]
