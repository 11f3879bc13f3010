// An index of a module, made before it is translated: names, decorations, entry points, source
// lines, and the statements of each function and block.
#pragma once

#include "spirv-format/Assembly.h"
#include "support/Diagnostic.h"

#include <llvm/ADT/SmallVector.h>

#include <map>
#include <optional>
#include <unordered_map>

namespace lanewise::spirv {

using Id = uint32_t;
using Words = llvm::ArrayRef<uint32_t>;

/// As a member index, it selects the id itself and not one of its members.
constexpr uint32_t noMember = UINT32_MAX;

struct EntryPointInfo {
  const Statement *statement;
  spv::ExecutionModel model;
  Id function;
  std::string name;
  Words interface;
};

/// The statements of a basic block, from its `OpLabel` on.
using BlockStatements = llvm::ArrayRef<Statement>;

struct FunctionOutline {
  const Statement *statement;
  std::vector<const Statement *> parameters = {};
  /// By label. Empty if the function is imported.
  std::map<Id, BlockStatements> blocks = {};
  Id firstLabel = 0;
};

struct LineInfo {
  /// The `OpString` with the file's name; zero for the module itself.
  Id file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
};

class Outline {
public:
  /// If the module came from assembly text, `places` has each statement's position in it.
  static llvm::Expected<Outline> of(const Binary &binary, llvm::StringRef name,
                                    llvm::ArrayRef<TextPlace> places);

  /// The decoration's operands.
  std::optional<Words> decoration(Id id, spv::Decoration kind, uint32_t member = noMember) const;
  /// The decoration's first operand.
  std::optional<uint32_t> literal(Id id, spv::Decoration kind, uint32_t member = noMember) const;
  /// Whether any decoration of this kind has the operand `wanted`. An id may have several.
  bool hasLiteral(Id id, spv::Decoration kind, uint32_t wanted) const;
  /// Coherent counts as volatile, because shaders poll such memory for other invocations' writes.
  bool isVolatile(Id id, uint32_t member = noMember) const {
    return decoration(id, spv::Decoration::Volatile, member) ||
           decoration(id, spv::Decoration::Coherent, member);
  }
  llvm::StringRef nameOf(Id id, uint32_t member = noMember) const;
  /// The text of an `OpString` or an `OpExtInstImport`.
  llvm::StringRef textOf(Id id) const;
  /// The operands of an execution mode.
  std::optional<Words> mode(Id function, spv::ExecutionMode kind) const;
  /// The float widths for which a mode of SPV_KHR_float_controls is declared.
  llvm::SmallVector<unsigned, 3> widthsInMode(Id function, spv::ExecutionMode kind) const;

  LineInfo lineOf(const Statement &statement) const;
  /// Makes an error of the form `FILE:LINE: error: word 57: OpLoad: TEXT`.
  llvm::Error errorAt(const Statement &statement, const llvm::Twine &text) const;

  const Binary *binary = nullptr;
  std::string name;
  /// The module has the capability Kernel, so it is for OpenCL and not for Vulkan.
  bool isKernel = false;
  bool isFromHlsl = false;
  bool hasNarrowPointers = false;
  bool asksForLengths = false;
  /// Something is decorated Volatile or Coherent.
  bool hasVolatileMemory = false;
  /// The module has no line information, so line numbers refer to its disassembly.
  bool isDisassembled = false;
  std::vector<EntryPointInfo> entryPoints;
  /// Types, constants and variables outside functions.
  std::vector<const Statement *> declarations;
  /// The other statements outside functions, such as execution modes and decorations.
  std::vector<const Statement *> annotations;
  /// The constants that are decorated as the built-in WorkgroupSize.
  std::vector<const Statement *> workGroupSizes;
  std::map<Id, FunctionOutline> functions;
  /// The text that the module holds of a source file, by `LineInfo::file`.
  std::map<Id, std::string> sources;

private:
  struct Decorated {
    spv::Decoration kind;
    Words operands;
  };

  std::string note(const Statement &statement);
  std::string noteGroup(const Statement &statement);
  llvm::Error findFunctions();
  void findLines();

  llvm::ArrayRef<TextPlace> places;
  std::vector<LineInfo> lines;
  /// A key is an id and a member's number, or a function and a mode.
  using IdAndIndex = std::pair<Id, uint32_t>;
  std::map<IdAndIndex, llvm::SmallVector<Decorated, 2>> decorations;
  std::map<IdAndIndex, std::string> names;
  std::multimap<IdAndIndex, Words> modes;
  std::unordered_map<Id, std::string> texts;
};

} // namespace lanewise::spirv
