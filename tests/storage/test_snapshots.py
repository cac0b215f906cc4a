import pytest

from app.lab.trial import Factor, Measurement, Observation, Response, Trial
from app.storage import snapshots


@pytest.mark.parametrize(("rows", "packed"), [(10, False), (10_000, True)])
def test_a_snapshot_comes_back_whole_and_is_packed_only_when_large(rows, packed):
    observations = tuple(
        Observation((n / 7, "01"), {"Brotación": Measurement(n / 3, 20.0, excluded="spilt" if n % 2 else None)})
        for n in range(rows)
    )
    factors = Factor(name="BA"), Factor(name="Clone", kind="category")
    trial = Trial(factors, (Response(name="Brotación"),), observations)
    stored = snapshots.dump(trial)
    assert snapshots.load(stored) == trial
    assert ("Brotación" not in stored) == packed
