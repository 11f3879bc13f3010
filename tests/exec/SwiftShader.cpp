#include "exec/SwiftShader.h"

#include <cstdlib>

namespace lanewise::test {

void chooseSwiftShader() { setenv("VK_ICD_FILENAMES", LANEWISE_SWIFTSHADER, /*replace=*/1); }

} // namespace lanewise::test
