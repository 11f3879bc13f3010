// Splits a SPIR-V module into its instructions.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>
#include <spirv/unified1/spirv.hpp11>

#include <string>
#include <vector>

namespace lanewise::spirv {

/// Opcodes that Debian 12's copy of Khronos's header lacks.
constexpr spv::Op OpTypeUntypedPointer{4417}, OpUntypedVariable{4418}, OpUntypedAccessChain{4419},
    OpUntypedInBoundsAccessChain{4420}, OpUntypedPtrAccessChain{4423},
    OpUntypedInBoundsPtrAccessChain{4424}, OpUntypedArrayLength{4425}, OpFma{4427},
    OpExtInstWithForwardRefs{4433}, OpTypeCooperativeMatrix{4456}, OpCooperativeMatrixLoad{4457},
    OpCooperativeMatrixStore{4458}, OpCooperativeMatrixMulAdd{4459},
    OpCooperativeMatrixLength{4460}, OpConstantCompositeReplicate{4461},
    OpSpecConstantCompositeReplicate{4462}, OpCompositeConstructReplicate{4463}, OpQuadAll{5110},
    OpQuadAny{5111}, OpTypeBuffer{5115}, OpBufferPointer{5119}, OpMemberDecorateId{5127},
    OpConstantSizeOf{5129}, OpTypeVectorId{5288}, OpRayQueryGetVertexPositions{5340},
    OpCooperativeMatrixReduce{5366}, OpCooperativeMatrixLoadTensor{5367},
    OpCooperativeMatrixStoreTensor{5368};

struct Opcode {
  spv::Op op;
  llvm::StringRef name;
  bool hasResult;
  bool hasType;
  bool isKnown = true;
};

/// Never null: the opcodes that are not known share one entry, which has no name.
const Opcode *findOpcode(spv::Op op);
/// For messages: `OpLoad`, or `opcode 9999`.
std::string nameOfOpcode(spv::Op op);

/// One instruction. It points into the words of its module.
struct Statement {
  spv::Op op = spv::Op::OpNop;
  /// In words from the start of the module.
  uint32_t offset = 0;
  /// Each is zero if the opcode has none.
  uint32_t type = 0;
  uint32_t result = 0;
  /// The words after the result type and the result id.
  llvm::ArrayRef<uint32_t> operands = {};
};

/// A parsed module. The statements point into `words`, so it may be moved but not copied.
struct Binary {
  /// In the host's byte order.
  std::vector<uint32_t> words;
  std::vector<Statement> statements;

  unsigned minorVersion() const { return (words[1] >> 8) & 0xff; }
  uint32_t bound() const { return words[3]; }
};

/// Whether the bytes start with the magic number, in either order.
bool isBinary(llvm::StringRef bytes);
llvm::endianness byteOrderOf(llvm::StringRef bytes);

/// Checks the header, each instruction's length, and that no id is defined twice.
llvm::Expected<Binary> parseBinary(llvm::MemoryBufferRef input);

/// Takes a literal string off the front of `operands`.
std::string consumeText(llvm::ArrayRef<uint32_t> &operands);

} // namespace lanewise::spirv
