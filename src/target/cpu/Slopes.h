// Estimates how values change from one work-item, or from one iteration, to the next.
//
// Unlike the uniformity analysis, this guesses: `i % n` grows as `i` does, although it sometimes
// wraps. So it may guide the choice between variants, but no code may rely on it.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace lanewise::cpu {

struct Slope {
  enum Kind : uint8_t {
    /// It grows by `step`, in bytes for a pointer.
    Known,
    /// It grows evenly, by an amount that only the launch knows, as `i * n` does.
    Symbolic,
    Irregular,
  };
  Kind kind = Known;
  int64_t step = 0;

  bool isZero() const { return is(0); }
  bool is(int64_t amount) const { return kind == Known && step == amount; }
  bool operator==(const Slope &) const = default;
};

class Slopes {
public:
  /// The slopes along the id that `isId` recognizes.
  Slopes(const llvm::Function &function, const llvm::DominatorTree &dominators,
         const llvm::LoopInfo &loops, llvm::function_ref<bool(const llvm::Instruction &)> isId);
  /// The slopes from one iteration of `loop` to the next.
  Slopes(llvm::Loop &loop, const llvm::LoopInfo &loops);

  Slope of(const llvm::Value &value) const { return slopes.lookup(&value); }

private:
  Slope fromOperands(const llvm::Instruction &instruction) const;
  Slope ofProduct(const llvm::Value &left, const llvm::Value &right) const;

  llvm::DenseMap<const llvm::Value *, Slope> slopes;
};

/// If the phi in the loop's header is a counter, what each iteration adds to it or subtracts.
const llvm::Value *incrementOf(const llvm::PHINode &phi, const llvm::Loop &loop);

} // namespace lanewise::cpu
