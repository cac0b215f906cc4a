"""What each of Explant's processes sets before it starts work."""

import atexit
import gc
import os


def tune_process() -> None:
    # The matrices are small, so BLAS threads only fight each other and the other processes.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # A trial is up to millions of small objects. At its usual pace, the collector takes half the time to load them.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # A last collection would add a tenth of a second to every command.
