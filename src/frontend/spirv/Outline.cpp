#include "frontend/spirv/Outline.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

using namespace llvm;
using enum spv::Op;

namespace lanewise::spirv {
namespace {

/// A limit for each id, which keeps lookups short. No valid module comes near it.
constexpr size_t mostDecorations = 64;

/// A disassembly has a header, and then one statement a line.
constexpr size_t firstDisassembledLine = 6;

/// The operands that a statement must have for the outline to read it.
size_t leastOperands(spv::Op op) {
  if (is_contained(
          {OpEntryPoint, OpMemberDecorate, OpMemberDecorateId, OpMemberDecorateString, OpLine}, op))
    return 3;
  if (is_contained({OpMemoryModel, OpExecutionMode, OpExecutionModeId, OpMemberName, OpDecorate,
                    OpDecorateId, OpDecorateString, OpExtInst, OpExtInstWithForwardRefs,
                    OpFunction},
                   op))
    return 2;
  return is_contained({OpCapability, OpName, OpGroupDecorate, OpGroupMemberDecorate}, op) ? 1 : 0;
}

/// Replaces the names that glslang invents for the variables of HLSL: the entry point's result is
/// `output`, and a temporary has no name. A function, whose name has a parenthesis, keeps its own.
std::string sourceNameInHlsl(StringRef name) {
  if (name.consume_front("@entryPointOutput") || name.consume_front("@patchConstantOutput"))
    return ("output" + name).str();
  const bool isTemporary =
      (name.starts_with("@") && !name.contains('(')) ||
      is_contained({"flattenTemp", "storeTemp", "storeTempPre", "storeTempPost", "coordTemp",
                    "tempArg", "tempReturn", "scalarCopy", "aggShadow", "sizeQueryTemp",
                    "intermVec", "byteAddrTemp", "swizzleTemp"},
                   name);
  return isTemporary ? "" : name.str();
}

} // namespace

Expected<Outline> Outline::of(const Binary &binary, StringRef name, ArrayRef<TextPlace> places) {
  Outline outline;
  outline.binary = &binary;
  outline.name = name;
  outline.places = places;
  for (const Statement &statement : binary.statements)
    if (const std::string fault = outline.note(statement); !fault.empty())
      return outline.errorAt(statement, fault);
  if (Error error = outline.findFunctions())
    return error;
  for (const Statement *statement : outline.declarations)
    if ((statement->op == OpConstantComposite || statement->op == OpSpecConstantComposite) &&
        outline.hasLiteral(statement->result, spv::Decoration::BuiltIn,
                           uint32_t(spv::BuiltIn::WorkgroupSize)))
      outline.workGroupSizes.push_back(statement);
  outline.findLines();
  return outline;
}

std::string Outline::note(const Statement &statement) {
  Words words = statement.operands;
  if (words.size() < leastOperands(statement.op))
    return "it has too few operands";
  const auto decorate = [&](IdAndIndex key, Words rest) {
    hasVolatileMemory |= is_contained({spv::Decoration::Volatile, spv::Decoration::Coherent},
                                      spv::Decoration(rest[0]));
    auto &list = decorations[key];
    list.push_back({spv::Decoration(rest[0]), rest.drop_front()});
    return list.size() > mostDecorations ? "its target has too many decorations" : "";
  };
  switch (statement.op) {
  case OpCapability:
    isKernel |= spv::Capability(words[0]) == spv::Capability::Kernel;
    break;
  case OpSource:
    isFromHlsl |= !words.empty() && spv::SourceLanguage(words[0]) == spv::SourceLanguage::HLSL;
    break;
  case OpMemoryModel:
    hasNarrowPointers = spv::AddressingModel(words[0]) == spv::AddressingModel::Physical32;
    break;
  case OpEntryPoint: {
    Words rest = words.drop_front(2);
    std::string entryName = consumeText(rest);
    entryPoints.push_back(
        {&statement, spv::ExecutionModel(words[0]), words[1], std::move(entryName), rest});
    break;
  }
  case OpExecutionMode:
  case OpExecutionModeId:
    modes.emplace(IdAndIndex{words[0], words[1]}, words.drop_front(2));
    break;
  case OpString:
  case OpExtInstImport:
    texts[statement.result] = consumeText(words);
    break;
  case OpName:
  case OpMemberName: {
    const IdAndIndex key{words.consume_front(),
                         statement.op == OpName ? noMember : words.consume_front()};
    const std::string text = consumeText(words);
    names[key] = isFromHlsl && statement.op == OpName ? sourceNameInHlsl(text) : text;
    break;
  }
  case OpDecorate:
  case OpDecorateId:
    return decorate({words[0], noMember}, words.drop_front());
  case OpMemberDecorate:
  case OpMemberDecorateId:
    return decorate({words[0], words[1]}, words.drop_front(2));
  case OpGroupDecorate:
  case OpGroupMemberDecorate:
    return noteGroup(statement);
  case OpArrayLength:
  case OpUntypedArrayLength:
    asksForLengths = true;
    break;
  default:
    break;
  }
  return {};
}

std::string Outline::noteGroup(const Statement &statement) {
  Words words = statement.operands;
  const auto group = decorations[{words.consume_front(), noMember}];
  const bool ofMembers = statement.op == OpGroupMemberDecorate;
  while (words.size() > size_t(ofMembers)) {
    auto &list = decorations[IdAndIndex{words.consume_front(),
                                        ofMembers ? words.consume_front() : noMember}];
    list.append(group);
    if (list.size() > mostDecorations)
      return "a target has too many decorations";
  }
  return {};
}

Error Outline::findFunctions() {
  FunctionOutline *routine = nullptr;
  BlockStatements *block = nullptr;
  bool hasMemoryModel = false;
  for (const Statement &statement : binary->statements) {
    hasMemoryModel |= statement.op == OpMemoryModel;
    if (statement.op == OpFunction) {
      if (routine)
        return errorAt(statement, "the function before it has no OpFunctionEnd");
      routine = &functions.try_emplace(statement.result, FunctionOutline{&statement}).first->second;
    } else if (!routine) {
      const bool declares = statement.result != 0 || statement.op == OpTypeForwardPointer;
      (declares ? declarations : annotations).push_back(&statement);
    } else if (statement.op == OpFunctionEnd) {
      routine = nullptr;
      block = nullptr;
    } else if (statement.op == OpLabel) {
      if (!block)
        routine->firstLabel = statement.result;
      block = &(routine->blocks[statement.result] = BlockStatements(statement));
    } else if (block) {
      *block = BlockStatements(block->data(), block->size() + 1);
    } else if (statement.op == OpFunctionParameter) {
      routine->parameters.push_back(&statement);
    }
  }
  const auto errorAtEnd = [&](const Twine &text) {
    return lanewise::errorAt({name}, "word " + Twine(binary->words.size()) + ": " + text);
  };
  if (routine)
    return errorAtEnd("the module is cut off within a function");
  if (!hasMemoryModel)
    return errorAtEnd("the module ends without an OpMemoryModel");
  if (functions.empty())
    return errorAtEnd("the module ends without a function");
  return Error::success();
}

/// An OpLine applies until the next one, even past the end of its block, since glslang relies on
/// that.
void Outline::findLines() {
  // By result id: the value of a constant, or the file name's id for a `DebugSource`.
  std::unordered_map<Id, uint32_t> numbers;
  LineInfo line;
  Id lastSource = 0;
  bool hasLines = false;
  for (const Statement &statement : binary->statements) {
    Words words = statement.operands;
    const bool isDebug = statement.op == OpExtInst && words.size() > 2 &&
                         textOf(words[0]).starts_with("NonSemantic.Shader.DebugInfo.");
    if (statement.op == OpLine) {
      line = {words[0], words[1], words[2]};
    } else if (statement.op == OpConstant && !words.empty()) {
      numbers[statement.result] = words[0];
    } else if (statement.op == OpSource && words.size() > 3) {
      lastSource = words[2];
      words = words.drop_front(3);
      sources[lastSource] = consumeText(words);
    } else if (statement.op == OpSourceContinued) {
      sources[lastSource] += consumeText(words);
    } else if (isDebug && words[1] == NonSemanticShaderDebugInfo100DebugSource) {
      lastSource = numbers[statement.result] = words[2];
      if (words.size() > 3)
        sources[lastSource] = textOf(words[3]);
    } else if (isDebug && words[1] == NonSemanticShaderDebugInfo100DebugSourceContinued) {
      // A malformed module could append one string over and over, so the source's size is bounded.
      if (sources[lastSource].size() < 4 * binary->words.size())
        sources[lastSource] += textOf(words[2]);
    } else if (isDebug && words[1] == NonSemanticShaderDebugInfo100DebugLine && words.size() > 5) {
      line = {numbers[words[2]], numbers[words[3]], numbers[words[5]]};
    } else if (statement.op == OpFunctionEnd) {
      line = {};
    }
    hasLines |= line.line != 0;
    lines.push_back(line);
  }
  if (hasLines)
    return;
  for (auto [index, each] : enumerate(lines))
    each = {0,
            index < places.size() ? places[index].line : uint32_t(index + firstDisassembledLine)};
  isDisassembled = places.empty();
}

std::optional<Words> Outline::decoration(Id id, spv::Decoration kind, uint32_t member) const {
  if (const auto list = decorations.find({id, member}); list != decorations.end())
    for (const Decorated &each : list->second)
      if (each.kind == kind)
        return each.operands;
  return std::nullopt;
}

std::optional<uint32_t> Outline::literal(Id id, spv::Decoration kind, uint32_t member) const {
  const std::optional<Words> words = decoration(id, kind, member);
  return words && !words->empty() ? std::optional(words->front()) : std::nullopt;
}

bool Outline::hasLiteral(Id id, spv::Decoration kind, uint32_t wanted) const {
  const auto list = decorations.find({id, noMember});
  return list != decorations.end() && any_of(list->second, [&](const Decorated &each) {
           return each.kind == kind && each.operands == Words(wanted);
         });
}

StringRef Outline::nameOf(Id id, uint32_t member) const {
  const auto found = names.find({id, member});
  return found == names.end() ? StringRef() : found->second;
}

StringRef Outline::textOf(Id id) const {
  const auto found = texts.find(id);
  return found == texts.end() ? StringRef() : found->second;
}

std::optional<Words> Outline::mode(Id function, spv::ExecutionMode kind) const {
  const auto found = modes.find({function, uint32_t(kind)});
  return found == modes.end() ? std::nullopt : std::optional(found->second);
}

SmallVector<unsigned, 3> Outline::widthsInMode(Id function, spv::ExecutionMode kind) const {
  SmallVector<unsigned, 3> widths;
  for (const auto &[key, operands] : make_range(modes.equal_range({function, uint32_t(kind)})))
    if (!operands.empty() && !is_contained(widths, operands[0]) &&
        is_contained({16U, 32U, 64U}, operands[0]))
      widths.push_back(operands[0]);
  return widths;
}

LineInfo Outline::lineOf(const Statement &statement) const {
  return lines[&statement - binary->statements.data()];
}

Error Outline::errorAt(const Statement &statement, const Twine &text) const {
  const size_t index = &statement - binary->statements.data();
  SourceLocation location{name, index < places.size() ? places[index].line : 0};
  std::string source;
  if (const LineInfo line = lines.empty() ? LineInfo() : lines[index];
      line.file != 0 && line.line != 0) {
    if (textOf(line.file) == name)
      location = {name, line.line, line.column};
    else
      source = (" (" + textOf(line.file) + ":" + Twine(line.line) + ")").str();
  }
  return lanewise::errorAt(location, "word " + Twine(statement.offset) + ": " +
                                         nameOfOpcode(statement.op) + ": " + text + source);
}

} // namespace lanewise::spirv
