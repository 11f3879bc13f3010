// What the math functions share. They are scalar, and the vectorizer widens them, so each is
// written for the fewest vector instructions. tools/fit_polynomials.py makes the coefficients.

/// Defines the body of the builtin `lw.NAME.f32`, or `lw.NAME.f64`.
#define DEFINE(type, symbol, name, ...)                                                            \
  type name(__VA_ARGS__) __asm__(symbol);                                                          \
  type name(__VA_ARGS__)
#define F32(name, ...) DEFINE(float, "lw." #name ".f32", name##_f32, __VA_ARGS__)
#define F64(name, ...) DEFINE(double, "lw." #name ".f64", name##_f64, __VA_ARGS__)

// A builtin with two results of one type returns them as a complex number, which clang gives the
// type `{T, T}` that kernel IR has for it.

#define RARELY(condition) __builtin_expect(condition, 0)

/// `c0 + x * (c1 + x * (c2 + ...))`.
#define POLYNOMIAL(x, ...)                                                                         \
  ({                                                                                               \
    const __typeof__(+(x)) terms[] = {__VA_ARGS__};                                                \
    int power = sizeof terms / sizeof *terms - 1;                                                  \
    __typeof__(+(x)) sum = terms[power];                                                           \
    _Pragma("unroll") while (power-- > 0) sum = multiplyAdd(sum, x, terms[power]);                 \
    sum;                                                                                           \
  })

/// Adding this rounds a float below 2^22 to an integer, which is then in the low bits.
#define SHIFT 0x1.8p23f

#define SIGN_BIT 0x80000000u

// These macros work on floats or doubles, by the type of the first operand.
#define LIKE(x, y) ((__typeof__(+(x)))(y))
#define fused(a, b, c) __builtin_elementwise_fma(a, LIKE(a, b), LIKE(a, c))
/// A multiply-add that is fused only where that is fast. On Vulkan, `fused` takes two dozen
/// instructions.
#define multiplyAdd(a, b, c) ({ _Pragma("clang fp contract(on)")(a) * (b) + (c); })
/// These clamp from one side in one x86 instruction, and pass a NaN through.
#define atLeast(x, bound) ((x) < (bound) ? LIKE(x, bound) : (x))
#define atMost(x, bound) ((x) > (bound) ? LIKE(x, bound) : (x))

static inline float magnitude(float x) { return __builtin_fabsf(x); }
static inline float flipSign(float x, uint signBit) { return as_float(as_uint(x) ^ signBit); }
static inline uint signOf(float x) { return as_uint(x) & SIGN_BIT; }
