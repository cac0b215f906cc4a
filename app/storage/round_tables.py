"""What a planned round needs."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.storage.tables import Record, belongs_to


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
