"""The largest trial that Explant takes."""

from app.errors import TooLargeError

MAX_BYTES = 20 * 1024 * 1024
CAPACITY = {"rows": 100_000, "columns": 200, "treatments": 2_000, "factors": 40, "responses": 30}


def check_capacity(what: str, count: int, where: str = "") -> None:
    """Refuse `count` of `what`, a key of CAPACITY, if that is too many."""
    if count > CAPACITY[what]:
        raise TooLargeError(
            f"There are {count:,} {what}, and the limit is {CAPACITY[what]:,}.",
            "Split the trial, or leave out what is not needed.",
            where,
        )


def file_too_large(where: str = "", most: int = MAX_BYTES) -> TooLargeError:
    return TooLargeError(
        f"The file is larger than the limit of {most // 1024**2} MB.",
        "Save only the sheets with results, without pictures, and try again.",
        where,
    )
