"""What an experiment is about, and what it held the same throughout."""

from dataclasses import dataclass
from typing import Literal

from app.lab.text.words import amount
from app.lab.trial import Factor, Setting

Stage = Literal["sterilisation", "initiation", "multiplication", "callus", "rooting", "acclimatisation", "other"]


@dataclass(frozen=True)
class Subject:
    """Each part is empty where it is not known."""

    crop: str = ""
    cultivar: str = ""
    stage: Stage | Literal[""] = ""

    def __str__(self) -> str:
        plant = " ".join(filter(None, [self.crop, self.cultivar and f"‘{self.cultivar}’"]))
        return ", ".join(filter(None, [plant, "" if self.stage == "other" else self.stage]))


@dataclass(frozen=True)
class Constant:
    """A setting that was the same in every row. `factor` is what it becomes once a later round has another."""

    factor: Factor
    setting: Setting

    def __str__(self) -> str:
        return f"{self.factor.label} {amount(self.setting, self.factor)}"
