"""The optimisers, by the name that users give."""

from app.core.search.optimizers.base import Optimizer
from app.core.search.optimizers.bbo import Biogeography
from app.core.search.optimizers.ga import GeneticAlgorithm
from app.core.search.optimizers.isa import InteriorSearch
from app.core.search.optimizers.moga import MultiObjectiveGenetic
from app.core.search.optimizers.mopso import MultiObjectiveSwarm
from app.core.search.optimizers.nsga2 import Nsga2
from app.core.search.optimizers.pso import ParticleSwarm
from app.core.search.optimizers.sos import SymbioticOrganisms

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
