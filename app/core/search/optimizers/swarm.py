"""The particle swarm update (Kennedy and Eberhart 1995), for one objective or several."""

import numpy as np

from app.core.arrays import Array
from app.core.search.optimizers.base import Optimizer
from app.core.search.optimizers.fields import Inertia, OwnPull, SocialPull

MAX_VELOCITY = 0.5


class Swarm(Optimizer):
    inertia: Inertia
    own_pull: OwnPull
    social_pull: SocialPull

    def move(
        self, points: Array, velocities: Array, own: Array, leaders: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """The next positions and velocities."""
        first, second = rng.random((2, *points.shape))
        pull = self.own_pull * first * (own - points) + self.social_pull * second * (leaders - points)
        velocities = (self.inertia * velocities + pull).clip(-MAX_VELOCITY, MAX_VELOCITY)
        moved = points + velocities
        inside = moved.clip(0, 1)
        # A particle lands on the wall, where many optima lie, and then bounces, or the swarm would stick there.
        return inside, np.where(inside == moved, velocities, -velocities / 2)
