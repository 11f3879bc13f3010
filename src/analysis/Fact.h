// All that the refinements know about one value. Lanes in which it is poison or undefined are
// exempt from each part.
#pragma once

#include "analysis/Form.h"

namespace lanewise::uniformity {

constexpr uint64_t allParts = ~uint64_t(0);

/// See Shape::idStride.
struct IdStride {
  static constexpr int32_t unknown = INT32_MIN;
  std::array<int32_t, 3> along = {0, 0, 0};

  static IdStride any() { return {{unknown, unknown, unknown}}; }
  IdStride plus(int64_t factor, const IdStride &other) const;
  /// Unknown along each dimension where the two differ.
  IdStride commonWith(const IdStride &other) const;

  bool operator==(const IdStride &) const = default;
};

struct Fact {
  Scope scope = Scope::Dispatch;
  /// For a pointer, the scope within which an address names the same memory.
  Scope sharing = Scope::None;
  /// It may be poison or undefined in some lanes only, so that freezing it tells them apart.
  bool hasExemptLanes = false;
  /// The innermost cycle in which the value, or the reason for its scope, can change.
  CycleId home = wholeFunction;
  IdStride idStride = {};
  /// What may differ within a subgroup: the bits of a number, or else the components or fields.
  uint64_t varying = 0;
  Range range = {};
  Form form = {};

  /// Nothing is known but the scope. `own` names the value, here and below.
  static Fact opaque(const void *own, Scope scope, CycleId home, unsigned width);
  static Fact constant(unsigned width, int64_t value);

  unsigned width() const { return range.width; }
  bool isUniform() const { return scope != Scope::None; }
  Term ownPart(const void *own, Scope ownScope) const { return {own, 1, home, ownScope}; }

  /// Takes the form if there is one, else says that the value is its own part.
  void setForm(const std::optional<Form> &sum, const void *own);
  /// Draws what follows for each part from the others.
  void settle(const void *own);
  /// Lanes all have this value or all have the other. `home` stays.
  void unite(const Fact &other, const void *own);
  /// Beyond `together`, lanes may have computed the value on different paths or at different times.
  /// The caller has narrowed the terms that this makes differ.
  void loosen(Scope together);
  /// Beyond `together`, lanes may have got different ones of the values that were united.
  void choose(Scope together, const void *own);

  bool operator==(const Fact &) const = default;
};

} // namespace lanewise::uniformity
