"""Runs every operation of MLIR's math dialect, and compares the results with Python's.

    operations.py FOLDER TYPE SHAPE DEVICE...      as in: /tmp f32 2x3 interp cpu

SHAPE is that of a vector, or `scalar`.
"""

import math
import struct
import subprocess
import sys
from fractions import Fraction

INF, NAN = math.inf, math.nan
# The format for struct, the bits of the significand, and the least normal exponent.
FLOATS = {"f16": ("e", 11, -14), "f32": ("f", 24, -126), "f64": ("d", 53, -1022)}
# The small ones tell log1p and expm1 from their textbook expansions.
REALS = [1e-10, -3e-4, 0.3, -0.5, 0.9, 1.5, -2.0, 2.5, 3.0, -7.25, 0.0, -0.0, 1.0, INF, -INF, NAN]
EXPONENTS = [3, -2, 0, 1, 2**31, 2**40 + 1, -(2**62) - 1, 5]


def power(x, y):
    odd = y % 2 == 1
    try:
        return math.pow(abs(x) if isinstance(y, int) else x, y) * (
            math.copysign(1, x) if odd and isinstance(y, int) else 1
        )
    except (OverflowError, ValueError):
        if x < 0 and y % 1:
            return NAN
        return math.copysign(INF, x if odd else 1)


def logarithm(function, pole=0):
    return lambda x: -INF if x == pole else function(x)


def rounding(function):
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def fma(x, y, z):
    finite = all(map(math.isfinite, (x, y, z)))
    return float(Fraction(x) * Fraction(y) + Fraction(z)) if finite else x * y + z


def float_operations(least):
    """Each row has the operation on %x, %y and %z, its meaning and OpenCL's limit in ULP."""
    unary = {
        "absf": (abs, 0),
        "atanh": (lambda x: math.copysign(INF, x) if abs(x) == 1 else math.atanh(x), 5),
        "ceil": (rounding(math.ceil), 0),
        "exp2": (lambda x: 2**x, 3),
        "floor": (rounding(math.floor), 0),
        "log": (logarithm(math.log), 3),
        "log10": (logarithm(math.log10), 3),
        "log1p": (logarithm(math.log1p, -1), 2),
        "log2": (logarithm(math.log2), 3),
        "round": (rounding(lambda x: math.floor(abs(x) + 0.5)), 0),
        "roundeven": (rounding(round), 0),
        "rsqrt": (lambda x: 1 / math.sqrt(x) if x else math.copysign(INF, x), 2),
        "trunc": (rounding(math.trunc), 0),
    }
    limits = dict(acos=4, acosh=4, asin=4, asinh=4, atan=5, cbrt=2, cos=4, cosh=4, erf=16, erfc=16)
    limits.update(exp=3, expm1=3, sin=4, sinh=4, sqrt=3, tan=5, tanh=5)
    unary.update({name: (getattr(math, name), ulp) for name, ulp in limits.items()})
    rows = [
        (f"%r = math.{name} %x : T", lambda x, y, z, f=function: f(x), ulp)
        for name, (function, ulp) in unary.items()
    ]
    classes = dict(isnan=math.isnan, isinf=math.isinf, isfinite=math.isfinite)
    classes["isnormal"] = lambda x: 2.0**least <= abs(x) < INF
    rows += [
        (f"%b = math.{name} %x : T %r = arith.uitofp %b : B to T", lambda x, y, z, f=f: f(x), 0)
        for name, f in classes.items()
    ]
    rows += [
        (
            f"%n = arith.constant {n} : i{bits} SPLAT({bits}) %r = math.fpowi %x, %m : T, I{bits}",
            lambda x, y, z, n=n: power(x, n),
            16,
        )
        for n in EXPONENTS
        for bits in [8 if n == -2 else 32 if 0 <= n < 5 else 64]
    ]
    return rows + [
        ("%r = math.atan2 %x, %y : T", lambda x, y, z: math.atan2(x, y), 6),
        ("%r = math.copysign %x, %y : T", lambda x, y, z: math.copysign(x, y), 0),
        ("%r = math.powf %x, %y : T", lambda x, y, z: power(x, y), 16),
        ("%r = math.fma %x, %y, %z : T", fma, 0.5),
        ("%r, %c = math.sincos %x : T", lambda x, y, z: math.sin(x), 4),
        ("%s, %r = math.sincos %x : T", lambda x, y, z: math.cos(x), 4),
        (
            "%l = arith.constant DENSE(-1.0) %h = arith.constant DENSE(2.0) "
            "%r = math.clampf %x to [%l, %h] : T",
            lambda x, y, z: x if math.isnan(x) else min(max(x, -1), 2),
            0,
        ),
    ]


def integer_operations(bits):
    def unsigned(x):
        return x % 2**bits

    def integer_power(x, y):
        return pow(x, y % 8, 2**bits)

    return [
        ("%r = math.absi %x : T", lambda x, y, z: abs(x), 0),
        ("%r = math.ctlz %x : T", lambda x, y, z: bits - unsigned(x).bit_length(), 0),
        ("%r = math.cttz %x : T", lambda x, y, z: (x & -x).bit_length() - 1 if x else bits, 0),
        ("%r = math.ctpop %x : T", lambda x, y, z: bin(unsigned(x)).count("1"), 0),
        (
            "%m = arith.constant DENSE(7) %n = arith.andi %y, %m : T %r = math.ipowi %x, %n : T",
            lambda x, y, z: integer_power(x, y),
            0,
        ),
    ]


def kernel(rows, scalar, stored, shape, count):
    """Work-item i reads the operands in[0..2, i], and writes out[row, i]."""

    def shaped(element):
        return f"vector<{shape}x{element}>" if shape else element

    inner = f"{shape}x" if shape else ""
    zeros = ", %c0" * len(inner.split("x")[1:])
    source, sink = (f"memref<{n}x{count}x{inner}{stored}>" for n in (3, len(rows)))
    whole = ", ".join(["true"] * zeros.count(","))
    text, calls = "", ""
    for index, (body, _, _) in enumerate(rows):
        for bits in (8, 32, 64):
            splat = f"vector.broadcast %n : i{bits} to I{bits}"
            body = body.replace(
                f"SPLAT({bits})", f"%m = {splat if shape else f'arith.ori %n, %n : i{bits}'}"
            ).replace(f"I{bits}", shaped(f"i{bits}"))
        body = body.replace("DENSE(", "dense<" if shape else "")
        body = body.replace(")", "> : T" if shape else " : T")
        text += f"func.func @f{index}(%x: T, %y: T, %z: T) -> T {{ {body} return %r : T }}\n"
        calls += f"%r{index} = func.call @f{index}(%x0, %x1, %x2) : (T, T, T) -> T\n"
        result = f"%r{index}"
        if scalar != stored:
            calls += f"%w{index} = arith.extui {result} : T to {shaped(stored)}\n"
            result = f"%w{index}"
        place = f"%out[%c{index}, %i{zeros}]"
        calls += (
            f"vector.transfer_write {result}, {place} {{in_bounds = [{whole}]}} "
            f": {shaped(stored)}, {sink}\n"
            if shape
            else f"memref.store {result}, {place} : {sink}\n"
        )
    text += f"func.func @k(%in: {source}, %out: {sink}) attributes {{gpu.kernel}} {{\n"
    text += "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(len(rows)))
    text += f"%i = gpu.global_id x\n%pad = ub.poison : {stored}\n"
    for n in range(3):
        name, place = f"%{'x' if scalar == stored else 'v'}{n}", f"%in[%c{n}, %i{zeros}]"
        text += (
            f"{name} = vector.transfer_read {place}, %pad {{in_bounds = [{whole}]}} "
            f": {source}, {shaped(stored)}\n"
            if shape
            else f"{name} = memref.load {place} : {source}\n"
        )
        if scalar != stored:
            text += f"%x{n} = arith.trunci {name} : {shaped(stored)} to T\n"
    return (text + calls + "return }\n").replace("T", shaped(scalar)).replace("B", shaped("i1"))


def is_close(actual, exact, ulp, precision, least):
    if math.isnan(exact) or math.isnan(actual):
        return math.isnan(exact) and math.isnan(actual)
    if abs(exact) >= 2 * 2.0**-least * (2 - 2.0**-precision) and math.isinf(actual):
        return (actual > 0) == (exact > 0)
    unit = 2.0 ** (max(math.frexp(exact)[1] - 1, least) + 1 - precision)
    # Python's own doubles may be one off.
    slack = 1 if precision == 53 and ulp >= 1 else 0
    return actual == exact or abs(actual - exact) <= (ulp + slack) * unit


def main(folder, scalar, shape, *devices):
    shape = "" if shape == "scalar" else shape
    if scalar in FLOATS:
        code, precision, least = FLOATS[scalar]
        rows, stored = float_operations(least), scalar
        values = [struct.unpack(code, struct.pack(code, x))[0] for x in REALS]
    else:
        bits = int(scalar[1:])
        size = next(n for n in (8, 16, 32, 64) if n >= bits)
        code, stored = {8: "b", 16: "h", 32: "i", 64: "q"}[size], f"i{size}"
        rows, top = integer_operations(bits), 2 ** (bits - 1)
        values = [0, 1, -1, 2, 3, -3, 6, 12, -top, top - 1, top // 2, top // 3, -top // 5, 7, 5, 4]
    width = math.prod(map(int, shape.split("x"))) if shape else 1
    total = len(values) * width
    operands = [[values[(i * step + step // 2) % 16] for i in range(total)] for step in (1, 5, 11)]
    with open(f"{folder}/k.mlir", "w") as file:
        file.write(kernel(rows, scalar, stored, shape, len(values)))
    with open(f"{folder}/in", "wb") as file:
        file.write(struct.pack(f"{3 * total}{code}", *sum(operands, [])))

    failures = 0
    for device in devices:
        command = ["lanewise", "run", f"{folder}/k.mlir", "--on", device, "--global", "16"]
        command += ["--arg", f"in=@{folder}/in", "--arg", f"out=zeros:{len(rows) * total}"]
        subprocess.run(command + ["--out", f"out={folder}/out"], check=True)
        with open(f"{folder}/out", "rb") as file:
            results = iter(struct.unpack(f"{len(rows) * total}{code}", file.read()))
        for body, meaning, ulp in rows:
            for arguments, actual in zip(zip(*operands), results):
                try:
                    exact = meaning(*arguments)
                except ValueError:
                    exact = NAN
                if scalar in FLOATS:
                    right = is_close(actual, float(exact), ulp, precision, least)
                else:
                    right = (actual - exact) % 2**bits == 0
                if not right:
                    print(f"{device}: {body} of {arguments} is {actual}, not {exact}")
                    failures += 1
    return failures != 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
