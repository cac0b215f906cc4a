"""The optimisers, by the name that users give."""

from app.core.optimizers.base import Optimizer
from app.core.optimizers.bbo import Biogeography
from app.core.optimizers.ga import GeneticAlgorithm
from app.core.optimizers.isa import InteriorSearch
from app.core.optimizers.moga import MultiObjectiveGenetic
from app.core.optimizers.mopso import MultiObjectiveSwarm
from app.core.optimizers.nsga2 import Nsga2
from app.core.optimizers.pso import ParticleSwarm
from app.core.optimizers.sos import SymbioticOrganisms

OPTIMIZERS: dict[str, type[Optimizer]] = {
    "nsga2": Nsga2,
    "moga": MultiObjectiveGenetic,
    "mopso": MultiObjectiveSwarm,
    "ga": GeneticAlgorithm,
    "pso": ParticleSwarm,
    "bbo": Biogeography,
    "isa": InteriorSearch,
    "sos": SymbioticOrganisms,
}
