#include "ir/Spellings.h"

#include "image/ImageTypes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace lanewise {
namespace {

class Demangler {
public:
  explicit Demangler(StringRef symbol) : rest(symbol) {}

  std::optional<MangledName> function() {
    // The bound keeps the recursion shallow; no builtin's symbol comes near it.
    constexpr size_t longestSymbol = 256;
    if (rest.size() > longestSymbol || !rest.consume_front("_Z"))
      return std::nullopt;
    MangledName result{identifier(), {}};
    if (result.name.empty() || rest.empty())
      return std::nullopt;
    while (!rest.empty() && rest != "v" && rest != "z") {
      const std::optional<MangledType> parameter = type();
      if (!parameter)
        return std::nullopt;
      result.parameters.push_back(*parameter);
    }
    return result;
  }

private:
  StringRef identifier() {
    size_t length = 0;
    if (rest.consumeInteger(10, length) || length > rest.size())
      return {};
    const StringRef name = rest.take_front(length);
    rest = rest.drop_front(length);
    return name;
  }

  std::optional<MangledType> type() {
    if (const std::optional<MangledType> simple = scalar())
      return simple;
    if (rest.consume_front("S"))
      return substitution();
    const std::optional<MangledType> result = compound();
    if (result)
      earlier.push_back(*result);
    return result;
  }

  std::optional<MangledType> scalar() {
    using enum MangledType::Kind;
    static constexpr std::pair<StringLiteral, MangledType> codes[] = {
        {"c", {Signed, 8}},     {"a", {Signed, 8}},    {"h", {Unsigned, 8}},  {"s", {Signed, 16}},
        {"t", {Unsigned, 16}},  {"i", {Signed, 32}},   {"j", {Unsigned, 32}}, {"l", {Signed, 64}},
        {"x", {Signed, 64}},    {"m", {Unsigned, 64}}, {"y", {Unsigned, 64}}, {"Dh", {Float, 16}},
        {"DF16_", {Float, 16}}, {"f", {Float, 32}},    {"d", {Float, 64}},    {"b", {Unsigned, 1}},
        {"v", {Other, 0}}};
    for (const auto &[code, meaning] : codes)
      if (rest.consume_front(code))
        return meaning;
    return std::nullopt;
  }

  /// `S_` is the first compound type of the symbol, and `S0_` the second.
  std::optional<MangledType> substitution() {
    unsigned number = 0;
    const size_t index = rest.consumeInteger(36, number) ? 0 : size_t(number) + 1;
    if (!rest.consume_front("_") || index >= earlier.size())
      return std::nullopt;
    return earlier[index];
  }

  std::optional<MangledType> compound() {
    if (rest.consume_front("P")) {
      std::optional<MangledType> pointee = type();
      if (pointee)
        pointee->isPointer = true;
      return pointee;
    }
    if (rest.consume_front("Dv")) {
      unsigned components = 0;
      if (rest.consumeInteger(10, components) || !rest.consume_front("_"))
        return std::nullopt;
      std::optional<MangledType> vector = scalar();
      if (vector)
        vector->components = components;
      return vector;
    }
    if (rest.consume_front("U7_Atomic") || skipQualifiers())
      return type();
    return identifier().empty() ? std::nullopt : std::optional(MangledType{});
  }

  /// An address space and `restrict`, `volatile` and `const` count as one substitution together.
  bool skipQualifiers() {
    const size_t before = rest.size();
    if (rest.consume_front("U"))
      identifier();
    rest = rest.ltrim("rVK");
    return rest.size() != before;
  }

  StringRef rest;
  SmallVector<MangledType> earlier;
};

/// Maps each name to the builtins that it may mean. Keys include `llvm.` and `__spirv_` prefixes.
using Index = StringMap<SmallVector<Spelling, 1>>;

void addIntrinsic(Index &index, const Builtin &entry, StringRef prefix, StringRef name) {
  if (name.ends_with("."))
    for (auto [dimension, letter] : enumerate(StringRef("xyz")))
      index[(prefix + name + Twine(letter)).str()].push_back({&entry, unsigned(dimension)});
  else if (!name.empty())
    index[(prefix + name).str()].push_back({&entry, std::nullopt});
}

ArrayRef<Spelling> spellingsNamed(StringRef name) {
  static const Index index = [] {
    Index entries;
    for (const Builtin &entry : builtinTable()) {
      if (entry.kind == BuiltinKind::Listed || entry.kind == BuiltinKind::Image ||
          entry.kind == BuiltinKind::Stage || entry.kind == BuiltinKind::Marker ||
          entry.kind == BuiltinKind::Pointer || entry.kind == BuiltinKind::Service ||
          entry.kind == BuiltinKind::Probe || entry.isGlslOnly())
        continue;
      const Spelling spelling{&entry, std::nullopt};
      for (const StringRef word : split(entry.source.empty() ? entry.name : entry.source, ' '))
        entries[word].push_back(spelling);
      if (!entry.spirv.empty())
        for (const StringRef word : split(entry.spirv, ' '))
          entries[("__spirv_BuiltIn" + word).str()].push_back(spelling);
      if (entry.isPure())
        entries[("__spirv_ocl_" + entry.name).str()].push_back(spelling);
      addIntrinsic(entries, entry, "llvm.amdgcn.", entry.amdgcn);
      addIntrinsic(entries, entry, "llvm.nvvm.", entry.nvvm);
    }
    return entries;
  }();
  const auto found = index.find(name);
  return found == index.end() ? ArrayRef<Spelling>() : found->second;
}

bool accepts(Overload overload, ArrayRef<MangledType> parameters) {
  const MangledType::Kind first = parameters.empty() ? MangledType::Other : parameters[0].kind;
  return overload == Overload::Any ||
         (overload == Overload::Signed && first == MangledType::Signed) ||
         (overload == Overload::Unsigned && first == MangledType::Unsigned) ||
         (overload == Overload::Float && first == MangledType::Float);
}

Spelling spellingOfMangled(const MangledName &mangled) {
  ArrayRef<Spelling> entries = spellingsNamed(mangled.name);
  if (entries.empty()) {
    // The table lists `sub_group_reduce_logical_and` and its kin as `sub_group_reduce_*`.
    StringRef family = mangled.name.rsplit('_').first;
    family.consume_back("_logical");
    entries = spellingsNamed((family + "_*").str());
  }
  for (const Spelling &spelling : entries)
    if (mangled.name.starts_with("__spirv_") ||
        accepts(spelling.entry->overload, mangled.parameters))
      return spelling;
  return {};
}

Spelling spellingOfCallee(const Function &function) {
  if (const Builtin *entry = builtinOf(function))
    return {entry, std::nullopt};
  if (!function.isDeclaration())
    return {};
  StringRef name = function.getName();
  if (const std::optional<MangledName> mangled = demangleOpenCL(name))
    return spellingOfMangled(*mangled);
  // Of OpenCL's builtins, only printf is not overloaded, and so not mangled.
  if (function.getIntrinsicID() != Intrinsic::not_intrinsic)
    name = Intrinsic::getBaseName(function.getIntrinsicID());
  else if (name != builtin(BuiltinId::Printf).name && !name.starts_with("__spirv_"))
    return {};
  const ArrayRef<Spelling> entries = spellingsNamed(name);
  return entries.empty() ? Spelling{} : entries.front();
}

} // namespace

std::optional<MangledName> demangleOpenCL(StringRef symbol) { return Demangler(symbol).function(); }

const Builtin *builtinSpelledBy(const Function &function) {
  return spellingOfCallee(function).entry;
}

Spelling spellingOf(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  Spelling spelling = callee ? spellingOfCallee(*callee) : Spelling{};
  if (spelling && spelling.entry->kind == BuiltinKind::Query && call->arg_size() == 1)
    if (const auto *dimension = dyn_cast<ConstantInt>(call->getArgOperand(0)))
      spelling.dimension = dimension->getLimitedValue(UINT32_MAX);
  return spelling;
}

Purity purityOfOpenCLBuiltin(const Function &function) {
  static constexpr StringLiteral pure[] = {
      "isequal",     "isnotequal",    "isgreater",   "isgreaterequal", "isless",
      "islessequal", "islessgreater", "isfinite",    "isinf",          "isnan",
      "isnormal",    "isordered",     "isunordered", "signbit",        "any",
      "all",         "bitselect",     "select",      "shuffle",        "shuffle2"};
  const std::optional<MangledName> mangled = demangleOpenCL(function.getName());
  if (!function.isDeclaration())
    return Purity::Unknown;
  if (!mangled)
    return function.getName() == samplerInitializer ? Purity::Pure : Purity::Unknown;
  if (const auto image =
          function.arg_empty() ? std::nullopt : imageTypeOf(*function.getArg(0)->getType()))
    if (mangled->name.starts_with("get_image_") ||
        (mangled->name.starts_with("read_image") && image->access == ImageAccess::ReadOnly))
      return Purity::Pure;
  if (mangled->name.starts_with("convert_") || is_contained(pure, mangled->name))
    return Purity::Pure;
  return mangled->name.starts_with("vload") ? Purity::ReadsMemory : Purity::Unknown;
}

} // namespace lanewise
