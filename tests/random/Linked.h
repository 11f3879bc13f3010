// Links a kernel's object file with a C program, through its header, and runs that.
#pragma once

#include "compiler/Cpu.h"
#include "random/Trial.h"

namespace lanewise::test {

enum class HostKind : uint8_t { ThisMachine, QemuAArch64 };

/// `host` follows the header, and must write `words` words to its standard output.
llvm::Expected<Output> runLinked(const CpuCode &code, const std::string &host, size_t words,
                                 HostKind kind);

} // namespace lanewise::test
