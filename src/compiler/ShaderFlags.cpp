#include "compiler/ShaderFlags.h"

#include "frontend/glsl/Stages.h"
#include "support/Diagnostic.h"

using namespace llvm;

namespace lanewise {

Expected<ShaderFlags> ShaderFlags::parse(ArrayRef<std::string> flags) {
  ShaderFlags parsed;
  for (StringRef flag : flags) {
    if (flag.consume_front("-stage=")) {
      parsed.stage = stageNamed(flag);
      if (!parsed.stage)
        return usageError("the stage '" + flag + "' is not one of " + stageNames());
    } else if (flag.consume_front("-entry=")) {
      parsed.entry = flag;
    } else if (flag.consume_front("-spec=")) {
      const auto [id, value] = flag.split('=');
      if (id.empty() || value.empty())
        return usageError("a specialization constant is set as ID=VALUE, not as '" + flag + "'");
      parsed.constants.push_back({id.str(), value.str()});
    } else {
      parsed.rest.push_back(flag.str());
    }
  }
  return parsed;
}

} // namespace lanewise
