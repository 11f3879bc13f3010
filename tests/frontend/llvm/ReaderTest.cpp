#include "frontend/llvm/Reader.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamWriter.h>

using namespace lanewise;

TEST(Bitcode, FromANewerLlvmIsNamed) {
  llvm::SmallString<64> bytes;
  {
    llvm::BitstreamWriter writer(bytes);
    writer.Emit(0xdec04342, 32);
    writer.EnterSubblock(llvm::bitc::IDENTIFICATION_BLOCK_ID, 5);
    writer.EmitRecord(llvm::bitc::IDENTIFICATION_CODE_STRING,
                      llvm::arrayRefFromStringRef("LLVM31.1.0"));
    writer.ExitBlock();
    writer.EnterSubblock(llvm::bitc::MODULE_BLOCK_ID, 3);
    writer.ExitBlock();
  }
  llvm::LLVMContext context;
  TextPositions positions;
  EXPECT_EQ(toString(readIR({bytes, "new.bc"}, "", context, positions).takeError()),
            "new.bc: error: the bitcode is from LLVM 31.1.0, which is newer than our LLVM 22");
}
