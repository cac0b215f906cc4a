"""The vessels of a round, and the protocols that rounds lead to."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.storage.tables import Record, belongs_to, now


class VesselRecord(Record):
    """Its results are the round's observation that bears its code."""

    __tablename__ = "vessels"

    id: Mapped[int] = mapped_column(primary_key=True)
    round_id: Mapped[int] = belongs_to("rounds")
    treatment_id: Mapped[int] = mapped_column(ForeignKey("treatments.id"))
    code: Mapped[str]
    block: Mapped[str]
    position: Mapped[int]
    lost: Mapped[str] = mapped_column(default="")
    """The cause, once it is lost."""


class Protocol(Record):
    """A validated treatment that the lab adopted. The latest is the experiment's protocol."""

    __tablename__ = "protocols"

    id: Mapped[int] = mapped_column(primary_key=True)
    round_id: Mapped[int] = belongs_to("rounds")
    """The validation."""
    treatment_id: Mapped[int] = mapped_column(ForeignKey("treatments.id"))
    adopted_at: Mapped[datetime] = mapped_column(default=now)
