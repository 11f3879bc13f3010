#include "frontend/spirv/Lines.h"

#include "spirv-format/Tools.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::spirv {

namespace {

/// Empty if the module is too new for Khronos's disassembler.
std::string disassemblyOf(const Binary &binary) {
  std::vector<uint32_t> words = binary.words;
  // The disassembler refuses a source language that it does not know, such as Slang.
  for (const Statement &statement : binary.statements)
    if (statement.op == spv::Op::OpSource && !statement.operands.empty() &&
        statement.operands[0] > uint32_t(spv::SourceLanguage::SYCL))
      words[statement.offset + 1] = uint32_t(spv::SourceLanguage::Unknown);
  return disassemble(words);
}

} // namespace

DebugLines::DebugLines(const Outline &outline, Module &module, bool showsText)
    : outline(outline), builder(module) {
  if (outline.isDisassembled && showsText)
    files[0] = builder.createFile(outline.name, ".", std::nullopt, disassemblyOf(*outline.binary));
  builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C), fileOf(0), "lanewise", false,
                            "", 0);
  module.setModuleFlag(Module::Warning, "Debug Info Version", uint32_t(DEBUG_METADATA_VERSION));
}

DIFile *DebugLines::fileOf(Id name) {
  DIFile *&file = files[name];
  if (file)
    return file;
  std::optional<StringRef> text;
  // Where the text is not ASCII, glslang 12 writes this byte over parts of it, line ends included.
  if (const auto source = outline.sources.find(name);
      source != outline.sources.end() && !StringRef(source->second).contains('\xff')) {
    text = source->second;
    // For SPIR-V 1.0, glslang puts its options in front of the source text.
    if (text->starts_with("// OpModuleProcessed"))
      text = text->split("#line 1").second.split('\n').second;
  }
  const StringRef path = outline.textOf(name);
  return file = builder.createFile(path.empty() ? outline.name : path, ".", std::nullopt, text);
}

DISubprogram *DebugLines::describe(const FunctionOutline &routine, StringRef name) {
  LineInfo line = outline.lineOf(*routine.statement);
  if (!routine.blocks.empty())
    for (const Statement &statement : routine.blocks.at(routine.firstLabel))
      if (line.line == 0)
        line = outline.lineOf(statement);
  DIFile *file = fileOf(line.file);
  return builder.createFunction(file, name, "", file, line.line,
                                builder.createSubroutineType(builder.getOrCreateTypeArray({})),
                                line.line, DINode::FlagZero, DISubprogram::SPFlagDefinition);
}

void DebugLines::begin(Function &function, const FunctionOutline &routine) {
  function.setSubprogram(describe(routine, function.getName()));
  scopes = {{function.getSubprogram(), nullptr}};
}

void DebugLines::enter(const FunctionOutline &routine, const DebugLoc &call) {
  const StringRef name = outline.nameOf(routine.statement->result);
  // glslang renames an entry point of HLSL to `@main`, and calls it from a wrapper. The source has
  // no such call.
  if (outline.isFromHlsl && name.starts_with("@") && scopes.size() == 1) {
    scopes.push_back({scopes.front()});
    return;
  }
  DISubprogram *&subprogram = inlined[&routine];
  // glslang appends the parameter types to a function's name: `f(vf3;`.
  if (!subprogram)
    subprogram = describe(routine, name.split('(').first);
  scopes.emplace_back(subprogram,
                      DILocation::getDistinct(call->getContext(), call.getLine(), call.getCol(),
                                              call->getScope(), call.getInlinedAt()));
}

DebugLoc DebugLines::locate(const Statement &statement) {
  const auto [subprogram, call] = scopes.back();
  const LineInfo line = outline.lineOf(statement);
  DILocalScope *scope = subprogram;
  if (line.line != 0 && fileOf(line.file) != subprogram->getFile())
    scope = builder.createLexicalBlockFile(subprogram, fileOf(line.file));
  return DILocation::get(scope->getContext(), line.line, line.column, scope, call);
}

void DebugLines::declare(AllocaInst &memory, const Statement &variable) {
  const StringRef name = outline.nameOf(variable.result);
  // glslang passes each argument in a variable of this name.
  if (name.empty() || name == "param")
    return;
  const auto [subprogram, call] = scopes.back();
  DIType *type = builder.createBasicType(
      "bytes", *memory.getAllocationSizeInBits(memory.getDataLayout()), dwarf::DW_ATE_unsigned);
  builder.insertDeclare(
      &memory, builder.createAutoVariable(subprogram, name, subprogram->getFile(), 0, type),
      builder.createExpression(), DILocation::get(memory.getContext(), 0, 0, subprogram, call),
      std::next(memory.getIterator()));
}

} // namespace lanewise::spirv
