#include "exec/cpu/Prepared.h"

#include "compiler/Bitcode.h"
#include "target/cpu/Machine.h"

#include <llvm/Support/Process.h>

using namespace llvm;

namespace lanewise {

const std::string &chosenProcessor() {
  static const std::string name = sys::Process::GetEnv("LANEWISE_CPU").value_or("");
  return name;
}

Expected<std::vector<std::string>> prepareOnce(StringRef identity, StringRef what,
                                               const Cache &cache, Preparer prepare,
                                               function_ref<Expected<Module &>()> read) {
  const Watch &watch = Watch::ofProcess();
  const std::string request = Watch{probe::Request(watch)}.encode();
  const StringRef key[] = {"prepared", what, request, chosenProcessor(), identity};
  if (std::optional<std::vector<std::string>> fields = cache.find(key))
    return std::move(*fields);
  Expected<Module &> program = read();
  if (!program)
    return program.takeError();
  const ErrorTrap trap(program->getContext());
  auto machine = cpu::createMachine(chosenProcessor());
  if (!machine)
    return machine.takeError();
  if (Error error = cpu::checkRunsHere(**machine))
    return error;
  std::vector<std::string> fields;
  if (Error error = prepare(*program, **machine, fields))
    return error;
  cache.store(key, fields);
  return fields;
}

} // namespace lanewise
