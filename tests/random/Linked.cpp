#include "random/Linked.h"

#include "support/Files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <cstring>

using namespace llvm;

namespace lanewise::test {

Expected<Output> runLinked(const CpuCode &code, const std::string &host, size_t words,
                           HostKind kind) {
  SmallString<128> folder;
  if (const std::error_code failure = sys::fs::createUniqueDirectory("lanewise-linked", folder))
    return errorCodeToError(failure);
  const scope_exit remove([&] { std::ignore = sys::fs::remove_directories(folder); });
  const std::string object = (folder + "/k.o").str(), source = (folder + "/host.c").str(),
                    program = (folder + "/host").str(), result = (folder + "/out").str();
  if (Error error = writeFiles({{object, code.bytes}, {source, code.header + host}}))
    return error;
  SmallVector<StringRef> link = {LANEWISE_CLANG, "-fuse-ld=lld", source, object,
                                 "-lm",          "-o",           program};
  SmallVector<StringRef> run = {program};
  const ErrorOr<std::string> qemu = sys::findProgramByName("qemu-aarch64");
  if (kind == HostKind::QemuAArch64) {
    if (!qemu)
      return createStringError("there is no qemu-aarch64");
    link.append({"--target=aarch64-linux-gnu", "-static"});
    run.insert(run.begin(), *qemu);
  }
  if (sys::ExecuteAndWait(link.front(), link))
    return createStringError("it does not link");
  if (sys::ExecuteAndWait(run.front(), run, std::nullopt, {std::nullopt, result, std::nullopt}, 60))
    return createStringError("it does not run");
  const auto bytes = cantFail(readFile(result));
  Output output(words);
  if (bytes->getBufferSize() != words * sizeof(uint32_t))
    return createStringError("it wrote " + Twine(bytes->getBufferSize()) + " bytes");
  std::memcpy(output.data(), bytes->getBufferStart(), bytes->getBufferSize());
  return output;
}

} // namespace lanewise::test
