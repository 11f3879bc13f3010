#include "ir/KnownLaunches.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A list with a node for each launch, whose operands are the numbers in order: an i64, or null.
/// The arguments come last, since the import may give the kernel further parameters.
constexpr StringLiteral launchesMetadata = "lanewise.launches";

} // namespace

std::vector<KnownLaunch> knownLaunchesOf(const Function &kernel) {
  std::vector<KnownLaunch> launches;
  const MDNode *list = kernel.getMetadata(launchesMetadata);
  for (const Metadata *entry : list ? list->operands() : ArrayRef<MDOperand>()) {
    const auto *node = dyn_cast_or_null<MDNode>(entry);
    if (!node)
      continue;
    KnownLaunch &launch = launches.emplace_back();
    launch.arguments.resize(kernel.arg_size());
    for (auto [number, operand] :
         zip(concat<KnownLaunch::Number>(launch.groups, launch.local, launch.sharedBytes,
                                         launch.sizeArguments, launch.arguments),
             node->operands()))
      if (const auto *value = mdconst::dyn_extract_or_null<ConstantInt>(operand))
        number = value->getLimitedValue();
  }
  return launches;
}

void setKnownLaunches(Function &kernel, ArrayRef<KnownLaunch> launches) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Metadata *> nodes;
  for (KnownLaunch launch : launches) {
    SmallVector<Metadata *> numbers;
    for (const KnownLaunch::Number &number :
         concat<KnownLaunch::Number>(launch.groups, launch.local, launch.sharedBytes,
                                     launch.sizeArguments, launch.arguments))
      numbers.push_back(
          number ? ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), *number))
                 : nullptr);
    nodes.push_back(MDNode::get(context, numbers));
  }
  kernel.setMetadata(launchesMetadata, MDNode::get(context, nodes));
}

} // namespace lanewise
