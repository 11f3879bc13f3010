#include "support/Npy.h"

#include <gmock/gmock.h>

using namespace llvm;
using testing::ElementsAre;
using testing::HasSubstr;

namespace lanewise {
namespace {

Expected<NpyArray> decode(const std::string &header, StringRef data, char version = 1) {
  std::string file = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size());
  file.append(version == 1 ? 1 : 3, '\0');
  return decodeNpy({file + header + data.str(), "a.npy"});
}

std::string header(StringRef type, StringRef shape, StringRef fortran = "False") {
  return ("{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n")
      .str();
}

TEST(Npy, ReadsEveryVersion) {
  for (const char version : {1, 2, 3}) {
    const NpyArray array = cantFail(decode(header("<i2", "(2,)"), "abcd", version));
    EXPECT_EQ(array.kind, 'i');
    EXPECT_EQ(array.itemBytes, 2U);
    EXPECT_THAT(array.shape, ElementsAre(2));
    EXPECT_EQ(array.data, "abcd");
  }
}

TEST(Npy, SwapsBigEndianItems) {
  EXPECT_EQ(cantFail(decode(header(">f4", "(2,)"), "abcdefgh")).data, "dcbahgfe");
}

TEST(Npy, ReordersFortranArrays) {
  EXPECT_EQ(cantFail(decode(header("|u1", "(2, 3)", "True"), "adbecf")).data, "abcdef");
  EXPECT_EQ(cantFail(decode(header("|u1", "(2, 2, 2)", "True"), "aecgbfdh")).data, "abcdefgh");
}

TEST(Npy, TakesKeysInAnyOrderAndScalars) {
  const NpyArray array =
      cantFail(decode(R"({"shape":(),"fortran_order":False,"descr":"<u2"})", "ab"));
  EXPECT_TRUE(array.shape.empty());
  EXPECT_EQ(array.data, "ab");
}

TEST(Npy, RefusesWhatItCannotRead) {
  const auto refusal = [](Expected<NpyArray> array) { return toString(array.takeError()); };
  EXPECT_EQ(refusal(decodeNpy({"text", "a.npy"})), "a.npy: error: this is not a .npy file");
  EXPECT_THAT(refusal(decode(header("<u1", "(1,)"), "a", 4)), HasSubstr("version 4"));
  EXPECT_THAT(refusal(decode(header("<c8", "(1,)"), "abcdefgh")), HasSubstr("dtype '<c8'"));
  EXPECT_THAT(refusal(decode(header("<u1", "(-1,)"), "")), HasSubstr("damaged"));
  EXPECT_THAT(refusal(decode(header("<f4", "(3,)"), "abcd")), HasSubstr("promises 12 bytes"));
  EXPECT_THAT(refusal(decode(header("<f4", "(4611686018427387904,)"), "")), HasSubstr("promises"));
}

TEST(Npy, WritesTheHeaderThatNumPyWrites) {
  const std::string file = encodeNpy({'f', 4, {1}, "abcd"});
  EXPECT_EQ(file, std::string("\x93NUMPY\x01\x00\x76\x00", 10) +
                      "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }" +
                      std::string(60, ' ') + "\nabcd");
}

} // namespace
} // namespace lanewise
