#include "compiler/Compiler.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace lanewise {
namespace {

TEST(Glslang, IncludesComeFromTheCompilersFiles) {
  const auto files = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->addFile("/unsaved/size.h", 0, MemoryBuffer::getMemBuffer("#define SIZE 24\n"));
  DiagnosticList warnings;
  for (const auto &[path, text] :
       {std::pair("/unsaved/a.comp", "#version 450\n#include \"size.h\"\n"
                                     "layout(local_size_x = SIZE) in; void main() {}"),
        std::pair("/unsaved/a.hlsl",
                  "#include \"size.h\"\n[numthreads(SIZE, 1, 1)] void main() {}")}) {
    const SourceModule program =
        cantFail(Compiler(warnings, files).load({.path = path, .text = text}, Form::AsGiven));
    EXPECT_EQ(requiredLocalSize(*program.module->getFunction("main")), (Size3{24, 1, 1})) << path;
  }
}

} // namespace
} // namespace lanewise
