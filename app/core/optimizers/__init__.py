"""The optimisers, by the name that users give."""

from app.core.optimizers.base import Optimizer
from app.core.optimizers.nsga2 import Nsga2

OPTIMIZERS: dict[str, type[Optimizer]] = {
    "nsga2": Nsga2,
}
