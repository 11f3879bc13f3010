#include "frontend/spirv/Instructions.h"

namespace lanewise::spirv {

void translateInstruction(Decoder &in) {
  for (const auto family :
       {translateUnmodelled, translateExtended, translateMemory, translateComposite,
        translateArithmetic, translateComparison, translateBits, translateConversion,
        translateConstant, translateMatrix, translateAtomic, translateGroup,
        translateSynchronization, translateImage})
    if (const Handled result = family(in))
      return in.finish(*result);
  in.finish(in.opaqueStatement());
}

} // namespace lanewise::spirv
