// The builtin table. Kernel IR is LLVM IR plus calls to these builtins, which Builtins.def lists.
#pragma once

#include "ir/Scope.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Intrinsics.h>

#include <array>
#include <limits>
#include <optional>

namespace lanewise {

enum class BuiltinId : uint16_t {
#define BUILTIN(id, ...) id,
#include "ir/Builtins.def"
};

enum class BuiltinKind : uint8_t {
  /// A size of the launch, or an id of the work-item.
  Query,
  /// A fact about an address, which does not depend on what is stored there.
  Pointer,
  /// A barrier or a fence.
  Synchronization,
  /// An exchange between the active lanes of a subgroup.
  Subgroup,
  /// A pure function, applied to each component of a vector alone.
  Elementwise,
  /// A pure function of whole vectors.
  Geometric,
  /// Has an effect outside the kernel's memory.
  Output,
  /// A service of the process that runs the kernel. Only the CPU and the interpreter have these.
  Service,
  /// An input or an operation of a graphics stage. It can be analyzed, but no target compiles it.
  Stage,
  /// Works on an image or a sampler. ir/ImageCalls.h defines its operands, and `rule` describes
  /// them.
  Image,
  /// Computes nothing, but keeps LLVM's passes from changing the control flow around it.
  Marker,
  /// Tells a monitor what an instrumented kernel does (abi/Probes.h). Only the CPU has these.
  Probe,
  /// A SPIR-V extended instruction that is only documented here, and is never called in kernel IR.
  /// Its `rule` says what it becomes instead.
  Listed,
};

/// Which overloads of an OpenCL C function mean a builtin, by the type of their first parameter.
enum class Overload : uint8_t { Any, Signed, Unsigned, Float };

/// The first operand of a subgroup reduction or scan, a constant.
enum class GroupOperation : uint8_t { Add, Mul, SMin, UMin, FMin, SMax, UMax, FMax, And, Or, Xor };

/// The last operand of a conversion that rounds, a constant.
enum class Rounding : uint8_t { NearestEven, TowardZero, TowardPositive, TowardNegative };

/// The families of faster, less accurate functions: `half_sin`, `native_sin` and `fast_length`.
enum class Precision : uint8_t { Full, Half, Native, Fast };

/// The ULP limit of a function whose accuracy OpenCL leaves open, or states in other terms.
constexpr float anyUlp = std::numeric_limits<float>::infinity();

/// An instruction of one of SPIR-V's extended sets, as the set's grammar has it.
struct ExtendedInstruction {
  /// Empty if the set has no such instruction.
  llvm::StringRef name = {};
  uint32_t number = 0;

  explicit operator bool() const { return !name.empty(); }
};

struct Builtin {
  BuiltinId id;
  /// A call goes to `lw.NAME`, followed by the types if the builtin is generic: `lw.sin.v4f32`.
  llvm::StringRef name;
  /// `RESULT(OPERANDS)`, one letter a type. Two result letters are a struct of two.
  ///
  ///     F  a float or a vector of floats     I  an integer or a vector of integers
  ///     T  either                            G  floats of any width, shaped like the operand
  ///     i  i32, shaped like F                n  integers as wide as F, shaped like it
  ///     W  integers twice as wide as I       s  the component type of F
  ///     b  i1      u  i32      z  i64        m  <4 x i32>, a bit for each lane
  ///     p  a pointer           v  void       d  double      .  any further operands
  llvm::StringRef signature;
  BuiltinKind kind;

  /// For the uniformity analysis: the result's scope is the narrowest of its operands' scopes,
  /// clamped to this range. So `group_id` is at most uniform in a work-group, and `sub_group_all`
  /// at least in a subgroup.
  Scope atLeast = Scope::None;
  Scope atMost = Scope::Dispatch;
  /// Whatever `atMost` says, the same operands give all fragments of a primitive the same result.
  bool perPrimitive = false;
  /// A query that gives 1, and not 0, for a dimension that the launch does not have.
  bool isSize = false;
  /// In a kernel that `allowsPartialGroups`, it is at most uniform in a work-group.
  bool differsInPartialGroups = false;
  /// The work-items that must reach the call together. Not None means convergent.
  Scope convergence = Scope::None;
  /// Its meaning depends on how work-items are divided into subgroups.
  bool usesSubgroups = kind == BuiltinKind::Subgroup;
  /// It takes derivatives, so only the four fragments of a quad must reach the call together.
  bool takesDerivatives = false;
  bool touchesMemory = false;
  /// It may be executed speculatively. That needs more than having no memory effect: it must not be
  /// convergent, nor give poison for some operands.
  bool speculatable = true;
  /// The operands for which the result is poison or undefined, if there are any.
  llvm::StringRef poison = {};
  /// The largest error allowed for f32, in ULP. Zero means exact or correctly rounded.
  float ulp = 0;
  Precision precision = Precision::Full;
  /// The builtin that computes the same function at full precision, if this one does not.
  std::optional<BuiltinId> preciseForm = std::nullopt;

  /// The OpenCL C functions that mean this builtin, separated by spaces. Empty means `name`. A
  /// final `*` stands for the name of a GroupOperation.
  llvm::StringRef source = {};
  Overload overload = Overload::Any;
  /// The LLVM intrinsic that has the same operands and meaning, if there is one.
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
  /// The target intrinsics that mean this builtin. A final `.` stands for `.x`, `.y` and `.z`.
  llvm::StringRef amdgcn = {};
  llvm::StringRef nvvm = {};
  /// The SPIR-V `BuiltIn` names that mean this builtin, separated by spaces.
  llvm::StringRef spirv = {};
  /// The instruction of OpenCL.std that means this builtin.
  ExtendedInstruction opencl = {};
  /// The instruction of GLSL.std.450 that computes the same function. It may take fewer types or be
  /// less accurate than the builtin; builtins/SpirvMath.h knows where it is good enough.
  ExtendedInstruction glsl = {};

  /// For a pure builtin, the bit widths and the vector sizes that F or I may have in its signature.
  /// Empty means all that are usual for its kind (ir/OperandRules.h).
  std::array<uint8_t, 3> widths = {};
  std::array<uint8_t, 3> components = {};
  /// Any further rule about the operands, in words for the user.
  llvm::StringRef rule = {};

  /// Only GLSL.std.450 has the builtin, so no function of OpenCL C means it.
  bool isGlslOnly() const { return glsl && !opencl; }
  bool isPure() const { return kind == BuiltinKind::Elementwise || kind == BuiltinKind::Geometric; }
  /// The letters of the signature, before and within the parentheses.
  llvm::StringRef resultLetters() const { return signature.split('(').first; }
  llvm::StringRef operandLetters() const { return signature.split('(').second.drop_back(); }
};

llvm::ArrayRef<Builtin> builtinTable();
const Builtin &builtin(BuiltinId id);
/// Null if the table has no such name.
const Builtin *builtinNamed(llvm::StringRef name);

/// The table's entry for a function named `lw.*`, or null.
const Builtin *builtinOf(const llvm::Function &function);
/// The builtin that `value` calls, or null if it is no call to a `lw.*` function.
const Builtin *builtinOf(const llvm::Value &value);
bool isBuiltinCall(const llvm::Value &value, BuiltinId id);
/// Whether the function itself calls a builtin that `usesSubgroups`.
bool usesSubgroups(const llvm::Function &function);
bool usesSubgroups(const llvm::Module &module);

/// Gives each declaration of `lw.*` the attributes that the table implies, whatever the input said.
void applyBuiltinAttributes(llvm::Module &module);

/// The type that a letter of a signature stands for, given the builtin's F, I or T. Null for `G`,
/// `p` and `.`, which the generic type does not determine.
llvm::Type *typeOfLetter(char letter, llvm::Type *generic, llvm::LLVMContext &context);

/// Calls a builtin, and declares it with the attributes that the table implies. `result` is needed
/// only if the operands do not determine the result's type.
llvm::CallInst *createBuiltinCall(llvm::IRBuilderBase &builder, BuiltinId id,
                                  llvm::ArrayRef<llvm::Value *> operands = {},
                                  llvm::Type *result = nullptr);

} // namespace lanewise
