#!/usr/bin/env python3
"""Prints src/frontend/cuda/include/lanewise/random/XorwowJumps.h.

A polynomial over GF(2) is an integer whose bit i is the coefficient of x^i.
"""

DEGREE = 160
WORD = 2**32 - 1


def low_bits(count: int) -> list[int]:
    """The lowest bit of the first outputs of XORWOW's xorshift part."""
    state = [1, 0, 0, 0, 0]
    bits = []
    for _ in range(count):
        t = state[0] ^ state[0] >> 2
        state = state[1:] + [(state[4] ^ state[4] << 4 ^ t ^ t << 1) & WORD]
        bits.append(state[4] & 1)
    return bits


def characteristic_polynomial() -> int:
    """By the Berlekamp-Massey algorithm, which finds its reciprocal."""
    current, previous, length, history = 1, 1, 0, 0
    for index, bit in enumerate(low_bits(2 * DEGREE)):
        history = history << 1 | bit
        previous <<= 1
        if bin(current & history).count("1") % 2:
            if 2 * length <= index:
                current, previous, length = current ^ previous, current, index + 1 - length
            else:
                current ^= previous
    assert length == DEGREE
    return int(f"{current:0{DEGREE + 1}b}"[::-1], 2)


def multiply(a: int, b: int, modulus: int) -> int:
    product = 0
    for bit in reversed(range(DEGREE)):
        product <<= 1
        product ^= (modulus if product >> DEGREE else 0) ^ (a if b >> bit & 1 else 0)
    return product


def words(polynomial: int) -> str:
    return ", ".join(f"0x{polynomial >> shift & WORD:08x}" for shift in range(0, DEGREE, 32))


def main() -> None:
    modulus = characteristic_polynomial()
    base = 2
    for _ in range(67):
        base = multiply(base, base, modulus)
    print("// Made by tools/xorwow_jumps.py. Xorwow.h explains it.\n#pragma once\n")
    print("// clang-format off")
    print(f"#define __LW_XORWOW_MODULUS {{{words(modulus)}}}\n")
    print("#define __LW_XORWOW_JUMPS { \\")
    for _ in range(16):
        power = 1
        for _ in range(16):
            print(f"  {{{words(power)}}}, \\")
            power = multiply(power, base, modulus)
        base = power
    print("}\n// clang-format on")


if __name__ == "__main__":
    main()
