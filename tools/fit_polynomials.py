#!/usr/bin/env python3
"""Prints the coefficients of the polynomials in src/builtins/math, the constant term first.

Each fit is Remez's exchange on a grid. It minimizes the relative error of the whole function.
Doubles are too coarse for that method to fit functions on doubles. Those get Chebyshev's
economization of their Taylor series instead, in exact fractions.
"""

import math
import struct
from fractions import Fraction
from typing import Callable, NamedTuple

Real = Callable[[float], float]


class Fit(NamedTuple):
    """function(x) = head(x) + factor(x) * P(variable(x)), for x from low to high."""

    name: str
    function: Real
    head: Real
    factor: Real
    variable: Real
    low: float
    high: float
    terms: int


def general(name: str, function: Real, head: Real, power: int, span: tuple[float, float],
            terms: int) -> Fit:
    return Fit(name, function, head, lambda x: x**power, lambda x: x, *span, terms)


def odd(name: str, function: Real, slope: float, high: float, terms: int) -> Fit:
    return Fit(name, function, lambda x: slope * x, lambda x: x**3, lambda x: x * x, 0, high, terms)


def solve(rows: list[list[float]]) -> list[float]:
    """Gauss-Jordan elimination. The last column is the right-hand side."""
    for column in range(len(rows)):
        rows[column:] = sorted(rows[column:], key=lambda row: -abs(row[column]))
        pivot = rows[column] = [value / rows[column][column] for value in rows[column]]
        rows = [row if row is pivot else [a - row[column] * b for a, b in zip(row, pivot)]
                for row in rows]
    return [row[-1] for row in rows]


def remez(fit: Fit) -> tuple[list[float], float]:
    def target(x: float) -> float:
        return (fit.function(x) - fit.head(x)) / fit.factor(x)

    def weight(x: float) -> float:
        return abs(fit.factor(x) / fit.function(x))

    steps = 4000
    grid = [fit.low + (fit.high - fit.low) * step / steps for step in range(steps + 1)]
    grid = [x for x in grid if abs(x) > 0.01]
    points = [grid[(len(grid) - 1) * index // fit.terms] for index in range(fit.terms + 1)]
    for _ in range(30):
        coefficients = solve([[fit.variable(x)**power for power in range(fit.terms)]
                              + [(-1)**index / weight(x), target(x)]
                              for index, x in enumerate(points)])[:-1]
        peaks: list[tuple[float, float]] = []
        for x in grid:
            value = sum(c * fit.variable(x)**power for power, c in enumerate(coefficients))
            error = weight(x) * (value - target(x))
            if not peaks or (error > 0) != (peaks[-1][1] > 0):
                peaks.append((x, error))
            elif abs(error) > abs(peaks[-1][1]):
                peaks[-1] = (x, error)
        points = [x for x, _ in peaks][:fit.terms + 1]
    return coefficients, max(abs(error) for _, error in peaks)


def literal(value: float) -> str:
    mantissa, exponent = float.hex(struct.unpack("f", struct.pack("f", value))[0]).split("p")
    return f"{mantissa.rstrip('0')}p{exponent}f"


def fits() -> list[Fit]:
    ln2, root2 = math.log(2), math.sqrt(2)
    around_one = (1 / root2 - 1, root2 - 1)
    return [
        general("exp", math.exp, lambda x: 1, 1, (-ln2 / 2, ln2 / 2), 5),
        general("exp2", lambda x: 2**x, lambda x: 1, 1, (-0.5, 0.5), 5),
        general("exp10", lambda x: 10**x, lambda x: 1, 1, (-0.1506, 0.1506), 6),
        general("expm1", math.expm1, lambda x: x, 2, (-ln2 / 2, ln2 / 2), 5),
        general("log", math.log1p, lambda x: x, 2, around_one, 8),
        general("log2", lambda x: math.log1p(x) / ln2, lambda x: 0, 1, around_one, 9),
        odd("pow", lambda x: 2 * math.atanh(x) / ln2, 2 / ln2, (root2 - 1) / (root2 + 1), 3),
        odd("native_sin", math.sin, 1, 1.6, 4),
        odd("sin", math.sin, 1, 0.8, 3),
        Fit("cos", math.cos, lambda x: 1, lambda x: x * x, lambda x: x * x, 0, 0.8, 3),
        Fit("erf", math.erf, lambda x: x, lambda x: x, lambda x: x * x, 0, 1, 6),
        general("log2 of erfc", lambda x: math.log2(math.erfc(x + 1)), lambda x: 0, 0, (0, 3), 7),
        odd("tan", math.tan, 1, 0.8, 6),
        odd("asin", math.asin, 1, 0.5, 5),
        odd("atan", math.atan, 1, 1, 7),
    ]


class Series(NamedTuple):
    """The sum of term(n) * x**n over all n, for x from low to high."""

    name: str
    term: Callable[[int], Fraction]
    low: float
    high: float
    terms: int


def chebyshev(degree: int, low: Fraction, high: Fraction) -> list[Fraction]:
    """The coefficients of the polynomial that stays within -1 and 1 from low to high."""
    slope, offset = 2 / (high - low), (low + high) / (low - high)
    before, current = [Fraction(1)], [offset, slope]
    for _ in range(degree - 1):
        before, current = current, [2 * (offset * a + slope * b) - c for a, b, c in zip(
            [*current, Fraction(0)], [Fraction(0), *current], [*before, Fraction(0), Fraction(0)])]
    return current


def economize(series: Series) -> tuple[list[float], float]:
    """Returns the coefficients, and a bound on the absolute error."""
    terms = [series.term(power) for power in range(series.terms + 12)]
    error = Fraction(0)
    while len(terms) > series.terms:
        ripple = chebyshev(len(terms) - 1, Fraction(series.low), Fraction(series.high))
        factor = terms.pop() / ripple[-1]
        terms = [term - factor * part for term, part in zip(terms, ripple)]
        error += abs(factor)
    return list(map(float, terms)), float(error)


def series_of_doubles() -> list[Series]:
    factorial = math.factorial
    return [
        Series("(e^x - 1 - x) / x^2", lambda n: Fraction(1, factorial(n + 2)), -0.347, 0.347, 10),
        Series("(sin x - x) / x^3, in x^2",
               lambda n: Fraction((-1)**(n + 1), factorial(2 * n + 3)), 0, 0.617, 6),
        Series("(cos x - 1) / x^2, in x^2",
               lambda n: Fraction((-1)**(n + 1), factorial(2 * n + 2)), 0, 0.617, 7),
        Series("(2 atanh x - 2x) / x^3, in x^2", lambda n: Fraction(2, 2 * n + 3), 0, 0.02944, 7),
        Series("(2 atanh x - 2x - 2x^3 / 3) / x^5, in x^2",
               lambda n: Fraction(2, 2 * n + 5), 0, 0.02944, 7),
    ]


def main() -> None:
    for fit in fits():
        coefficients, error = remez(fit)
        print(f"{fit.name} (error {error:.2e}): {', '.join(map(literal, coefficients))}")
    for series in series_of_doubles():
        coefficients, error = economize(series)
        print(f"{series.name} (error {error:.2e}): {', '.join(map(float.hex, coefficients))}")


if __name__ == "__main__":
    main()
