// The special operands of logarithms and powers, for floats and doubles alike. `Define` is F32 or
// F64. The file that uses a macro first defines the functions that it calls.

#define LOGARITHM(Define, Real, name)                                                              \
  Define(name, Real x) {                                                                           \
    if (RARELY(!isPositiveNormal(x))) {                                                            \
      Real result = name##Of(partsOf(x));                                                          \
      result = x < INFINITY ? result : x;                                                          \
      result = x < 0 ? NAN : result;                                                               \
      return x == 0 ? -INFINITY : result;                                                          \
    }                                                                                              \
    return name##Of(partsOfNormal(x));                                                             \
  }

/// Defines `pow` and `powr`. `limitOfPower` corrects `finitePower` where x is 0 or infinite, y is
/// infinite, or either is a NaN.
#define POWERS(Define, Real)                                                                       \
  static Real limitOfPower(Real result, Real x, Real y) {                                          \
    const Real limit = (x < 1) == (y < 0) ? INFINITY : 0;                                          \
    result = isOrdinaryPower(x, y) ? result : limit;                                               \
    return __builtin_isunordered(x, y) ? NAN : result;                                             \
  }                                                                                                \
                                                                                                   \
  Define(pow, Real x, Real y) {                                                                    \
    const Real size = fabs(x);                                                                     \
    Real result = finitePower(size, y);                                                            \
    if (RARELY(!isOrdinaryPower(x, y))) {                                                          \
      const bool whole = trunc(y) == y, odd = whole & (trunc(y / 2) != y / 2);                     \
      result = size == 1 ? 1 : limitOfPower(result, size, y);                                      \
      result = copysign(result, odd ? x : 1);                                                      \
      result = ((x < 0) & (size < INFINITY) & !whole) ? NAN : result;                              \
      result = y == 0 ? 1 : result;                                                                \
    }                                                                                              \
    return result;                                                                                 \
  }                                                                                                \
                                                                                                   \
  Define(powr, Real x, Real y) {                                                                   \
    Real result = finitePower(x, y);                                                               \
    if (RARELY(!isOrdinaryPower(x, y))) {                                                          \
      const bool undefined = (x < 0) | (x == 1) | (y == 0);                                        \
      result = undefined ? NAN : limitOfPower(result, fabs(x), y);                                 \
    }                                                                                              \
    return result;                                                                                 \
  }
