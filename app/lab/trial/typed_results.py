"""Reading one result as it is typed in a form, the grid or a scoring sheet."""

from math import isclose

from app.errors import UserError
from app.lab.text.words import number, parse_number
from app.lab.trial import Measurement, Response


def parse_result(text: str, response: Response, where: str, out_of: float | None = None) -> Measurement:
    """A number on the response's scale, or for a percentage a count out of a total, such as 7/20.

    `out_of` is the total of the result that this one corrects: typing 4 over 5/10 means 4/10, and so does 40%.
    """
    count, slash, total = text.partition("/")
    if slash and response.unit == "%":
        part, whole = parse_number(count, where), parse_number(total, where)
        if not 0 <= part <= whole or not whole:
            raise UserError(f'"{text}" is not a share.', "Type it as 7/20.", where)
        return Measurement(100 * part / whole, whole)
    value = parse_number(text, where)
    if out_of and "%" not in text and value.is_integer() and 0 <= value <= out_of:
        return Measurement(100 * value / out_of, out_of)
    check_range(value, response.low, response.high, where)
    fits_total = out_of and isclose(value * out_of / 100, round(value * out_of / 100), abs_tol=1e-6)
    return Measurement(value, out_of if fits_total else None)


def check_range(value: float, low: float | None, high: float | None, where: str) -> None:
    if low is not None and value < low:
        raise UserError(f"{number(value)} is too low.", f"The least is {number(low)}.", where)
    if high is not None and value > high:
        raise UserError(f"{number(value)} is too high.", f"The most is {number(high)}.", where)
