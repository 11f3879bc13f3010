// What the tests of inline PTX share. A kernel counts its threads in out[0], and leaves the line of
// a failed check in out[1].
#pragma once

#define CHECK(condition) atomicMax(out + 1, (condition) ? 0 : __LINE__)

// Keeps the compiler from folding a constant. out[2] is zero.
#define HIDE(value) (Word(value) + out[2])

// Checks what the instructions leave in %0, for up to three inputs. All are given by their bits.
#define GIVES(Type, letter, expected, code, a, b, c, ...)                                          \
  {                                                                                                \
    using Word = Type;                                                                             \
    Word d;                                                                                        \
    asm(code : "=" letter(d) : letter(HIDE(a)), letter(HIDE(b)), letter(HIDE(c)));                 \
    CHECK(d == Word(expected));                                                                    \
  }
#define GIVES32(...) GIVES(unsigned, "r", __VA_ARGS__, 0, 0, 0)
#define GIVES64(...) GIVES(unsigned long long, "l", __VA_ARGS__, 0, 0, 0)
