"""A G-Wishart constant in words."""

from collections.abc import Iterator
from dataclasses import asdict

from ggmcat.runtime.wording import option
from ggmcat.wishart.estimate import LogConstant

_ROUGH = 1.0  # an error in the logarithm from which the user is warned
_NOTICEABLE = 1e-6  # the last decimal that an approximation is printed with


def constant_fields(result: LogConstant) -> dict[str, float | str | None]:
    """The keys of JSON and CSV. Only an approximation has a `prior_error`."""
    fields = asdict(result)
    if result.prior_error is None:
        del fields["prior_error"]
    return fields


def constant_lines(result: LogConstant) -> Iterator[str]:
    """The value as far as its first doubtful digit, its error and its method."""
    error = max(result.prior_error or 0, _NOTICEABLE) if result.error is None else result.error
    decimals = next((d for d in range(1, 12) if error >= 10.0**-d), 12)
    yield f"log_constant  {result.log_constant:.{decimals}f}"
    yield f"error         {'not known' if result.error is None else f'{result.error:.1e}'}"
    if result.prior_error is not None:
        yield f"prior_error   {result.prior_error:.1e}"
    yield f"method        {result.method}"


def constant_notes(result: LogConstant, asked: float | None) -> Iterator[str]:
    """Warnings about the error. `asked` is the error that the user wanted, if any."""
    reached = result.error or result.prior_error or 0
    if result.error is None and reached > _NOTICEABLE:
        yield (
            f"The formula holds the prior constant log C(δ, I), whose error is {reached:.2g}. The "
            "value moves that much with the seed, and the formula's own error comes on top."
        )
    if asked is not None and reached > asked:
        yield f"An error of {asked:g} is past the limit of work. The error is {reached:.2g}."
    elif asked is None and reached > _ROUGH:
        yield (
            f"This is only a rough value: its error is {reached:.2g} in the logarithm. "
            f"{option('error')} buys more work."
        )
