// Keeps the prepared kernels of a program in the cache, so that a later process reads no IR.
#pragma once

#include "exec/cpu/LoadedKernel.h"

namespace lanewise {

/// The processor to compile for. Empty means the host's.
const std::string &chosenProcessor();

using Preparer = llvm::function_ref<llvm::Error(llvm::Module &, llvm::TargetMachine &,
                                                std::vector<std::string> &fields)>;

/// The fields that `prepare` gives for a program's kernel IR, which is `read` only if the cache
/// lacks them. `identity` stands for the program in the key, and `what` for the preparer. The
/// process's watch is part of the key too.
llvm::Expected<std::vector<std::string>>
prepareOnce(llvm::StringRef identity, llvm::StringRef what, const Cache &cache, Preparer prepare,
            llvm::function_ref<llvm::Expected<llvm::Module &>()> read);

/// These list the fields for both saving and loading.
void forEachField(PreparedCode &code, const auto &visit) {
  cpu::KernelTraits &traits = code.traits;
  visit(code.bitcode, static_cast<cpu::KernelProperties &>(traits), traits.formulas, traits.guards,
        traits.loops, traits.accesses);
  probe::Plan &probes = code.probes;
  visit(code.memory, static_cast<probe::Properties &>(probes), probes.sites, probes.variables,
        probes.bypasses, code.original);
}

void forEachField(Signature &signature, const auto &visit) {
  auto &[name, parameters, localSize, largestGroup, allowsPartialGroups] = signature;
  // When loading, `visit` overwrites the count.
  size_t count = parameters.size();
  visit(count, name, localSize, largestGroup, allowsPartialGroups);
  parameters.resize(count);
  for (auto &[ownName, kind, typeName, scalar, components, elementBytes, variableBytes,
              initialValue, image] : parameters)
    visit(ownName, kind, typeName, scalar, components, elementBytes, variableBytes, initialValue,
          image);
}

/// Visitors for `forEachField`.
inline auto saveTo(std::vector<std::string> &fields) {
  return [&](const auto &...values) { (fields.push_back(toField(values)), ...); };
}
inline auto loadFrom(llvm::ArrayRef<std::string> &fields) {
  return [&]<class... T>(T &...values) { ((values = fromField<T>(fields.consume_front())), ...); };
}

} // namespace lanewise
