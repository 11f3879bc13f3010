// A kernel in OpenCL C or CUDA, for tests of the interpreter that need source lines.
#pragma once

#include "compiler/Load.h"
#include "exec/interp/Interpreter.h"

namespace lanewise::test {

/// Runs `body`, whose first line is line 1, and returns the error or nothing. It has the buffers
/// `g` and `h` of 4,096 zeroed words, the local array `s` of 2,048 words, its local id `l` and its
/// work-group `w`. `before` holds functions, on line 100 and later.
inline std::string runSource(Language language, const std::string &body, const NDRange &range,
                             const InterpreterOptions &options, const std::string &before = "") {
  const bool isCuda = language == Language::CUDA;
  const char *head = isCuda
                         ? "__global__ void k(unsigned *g, unsigned *h) {"
                           "__shared__ unsigned s[2048]; unsigned l = threadIdx.x, w = blockIdx.x;"
                         : "kernel void k(global uint *g, global uint *h) {"
                           "local uint s[2048]; uint l = get_local_id(0), w = get_group_id(0);";
  SourceOptions source;
  source.path = isCuda ? "k.cu" : "k.cl";
  if (!isCuda)
    source.flags = {"-cl-std=CL3.0"};
  llvm::Expected<SourceModule> program =
      loadText("#line 100\n" + before + "\n#line 200\n" + head + "\n#line 1\n" + body + "\n}",
               source, Form::KernelIR);
  if (!program)
    return toString(program.takeError());
  auto executable = interpret(*kernelsOf(*program->module).front(), options);
  if (!executable)
    return toString(executable.takeError());
  std::vector<std::byte> g(4 * 4096), h(g);
  return toString((*executable)->launch(range, {{g}, {h}}).takeError());
}

} // namespace lanewise::test
