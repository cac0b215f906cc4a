"""Parameters that several optimisers have, with their bounds and their words."""

from typing import Annotated

from pydantic import Field

PopulationSize = Annotated[
    int, Field(ge=4, le=2000, title="Population", description="How many points are tried in each generation")
]
Generations = Annotated[int, Field(ge=1, le=10_000, title="Generations", description="How long the search runs")]
Crossover = Annotated[
    float, Field(ge=0, le=1, title="Crossover", description="The chance that a child mixes two parents")
]
MutationChance = Annotated[
    float, Field(ge=0, le=1, title="Mutation", description="The chance that each setting mutates")
]
MutationCount = Annotated[
    float, Field(ge=0, le=40, title="Mutation", description="How many of a point's settings mutate, on average")
]
Elite = Annotated[
    float, Field(ge=0, le=0.5, title="Elite", description="The share of best points that is carried over unchanged")
]
Inertia = Annotated[float, Field(ge=0, le=1.2, title="Inertia", description="How much speed a particle keeps (w)")]
OwnPull = Annotated[float, Field(ge=0, le=4, title="Own pull", description="The pull of a particle's own best (c₁)")]
SocialPull = Annotated[float, Field(ge=0, le=4, title="Social pull", description="The pull of the swarm's best (c₂)")]
