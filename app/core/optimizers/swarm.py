"""How particles fly (Kennedy and Eberhart 1995), for one objective or several."""

import numpy as np
from pydantic import Field

from app.core.arrays import Array
from app.core.optimizers.base import Optimizer

TOP_SPEED = 0.5


class Swarm(Optimizer):
    # The defaults are Clerc and Kennedy's (2002), with which a swarm converges.
    inertia: float = Field(0.73, ge=0, le=1.2, title="Inertia", description="How much speed a particle keeps (w)")
    own_pull: float = Field(1.5, ge=0, le=4, title="Own pull", description="The pull of a particle's own best (c₁)")
    social_pull: float = Field(1.5, ge=0, le=4, title="Social pull", description="The pull of the swarm's best (c₂)")

    def fly(
        self, points: Array, speeds: Array, own: Array, leaders: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """The next points and speeds."""
        first, second = rng.random((2, *points.shape))
        pull = self.own_pull * first * (own - points) + self.social_pull * second * (leaders - points)
        speeds = (self.inertia * speeds + pull).clip(-TOP_SPEED, TOP_SPEED)
        moved = points + speeds
        inside = moved.clip(0, 1)
        # A particle lands on the wall, where many optima lie, and then bounces, or the swarm would stick there.
        return inside, np.where(inside == moved, speeds, -speeds / 2)
