#include "runtime/Jit.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

using namespace llvm;

namespace lanewise {

Expected<LoadedCode> loadObject(StringRef object, StringRef symbol,
                                const cpu::GroupLayout &layout) {
  auto jit = orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create();
  if (!jit)
    return jit.takeError();
  if (Error error = (*jit)->addObjectFile(MemoryBuffer::getMemBufferCopy(object)))
    return error;
  auto address = (*jit)->lookup(symbol);
  if (!address)
    return address.takeError();
  return LoadedCode{address->toPtr<cpu::GroupFunction>(), layout, std::move(*jit)};
}

} // namespace lanewise
