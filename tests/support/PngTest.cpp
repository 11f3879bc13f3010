#include "support/Png.h"

#include <gmock/gmock.h>

using namespace llvm;

namespace lanewise {
namespace {

TEST(Png, EveryLayoutSurvivesARoundTrip) {
  for (const unsigned bits : {8, 16}) {
    for (const unsigned channels : {1, 2, 3, 4}) {
      Picture picture{3, 2, channels, bits, {}};
      for (unsigned index = 0; index < 6 * channels; ++index)
        picture.samples.push_back(index * 2731 & picture.maximum());
      EXPECT_EQ(cantFail(decodePng({cantFail(encodePng(picture)), "a.png"})), picture);
    }
  }
}

TEST(Png, RefusesAFileThatIsCutShort) {
  const std::string file = cantFail(encodePng({2, 1, 1, 8, {1, 2}}));
  for (const size_t length : {0, 20, 45})
    EXPECT_EQ(toString(decodePng({file.substr(0, length), "a.png"}).takeError()),
              "a.png: error: cannot read the picture: the file ends early");
}

} // namespace
} // namespace lanewise
