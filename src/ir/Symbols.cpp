#include "ir/Symbols.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <memory>

using namespace llvm;

namespace lanewise {
namespace {

/// Returns what follows the last `::` that is not within brackets.
StringRef unqualified(StringRef name) {
  int depth = 0;
  for (size_t end = name.size(); end > 0; --end) {
    const char byte = name[end - 1];
    depth += (byte == '>' || byte == ')') - (byte == '<' || byte == '(');
    if (byte == ':' && depth == 0)
      return name.drop_front(end);
  }
  return name;
}

} // namespace

std::string variableNameOf(StringRef symbol) {
  if (symbol.starts_with("_Z"))
    return unqualified(demangle(symbol.split('.').first)).str();
  // A number at the end only tells two variables of one name apart.
  while (symbol.contains('.') && all_of(symbol.rsplit('.').second, isDigit))
    symbol = symbol.rsplit('.').first;
  return symbol.substr(symbol.rfind('.') + 1).str();
}

std::string kernelNameOf(StringRef symbol) {
  std::string whole = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(whole.c_str()) || !demangler.isFunction())
    return whole;
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionName(nullptr, nullptr), std::free);
  return name.get();
}

} // namespace lanewise
