#include "frontend/cuda/Arguments.h"

#include <gmock/gmock.h>

using namespace llvm;

namespace lanewise {
namespace {

TEST(CudaArguments, AskForTheHostCompilerWhereItsHeadersAreMissing) {
  EXPECT_EQ(toString(cudaArguments({}).takeError()), "");
  const std::vector<std::string> elsewhere = {"--sysroot=/nonexistent"};
  EXPECT_THAT(toString(cudaArguments(elsewhere).takeError()), testing::HasSubstr("install g++"));
}

} // namespace
} // namespace lanewise
