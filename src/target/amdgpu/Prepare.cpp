#include "target/amdgpu/Prepare.h"

#include "abi/Launch.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/TargetParser.h>

using namespace llvm;

namespace lanewise::amdgpu {
namespace {

constexpr uint64_t largestGroup = 1024;

bool isShader(const Function &function) {
  using namespace CallingConv;
  return is_contained({AMDGPU_VS, AMDGPU_LS, AMDGPU_HS, AMDGPU_ES, AMDGPU_GS, AMDGPU_PS, AMDGPU_CS},
                      function.getCallingConv());
}

/// The wave size that a function of AMDGPU IR was written for, or 0 if it does not say.
unsigned waveSizeOf(const Function &function) {
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  const StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
  if (features.contains("+wavefrontsize64"))
    return 64;
  if (features.contains("+wavefrontsize32"))
    return 32;
  if (AMDGPU::parseArchAMDGCN(cpu) == AMDGPU::GK_NONE)
    return 0;
  return AMDGPU::getIsaVersion(cpu).Major < 10 ? 64 : 32;
}

Error constrain(Function &kernel, const std::optional<Size3> &given) {
  if (const auto lanes = requiredSubgroupSize(kernel);
      lanes && (!isPowerOf2_32(*lanes) || *lanes > 64))
    return errorAt(locationOf(kernel),
                   "the subgroup size " + Twine(*lanes) + " is not a power of two up to 64");
  const std::optional<Size3> required = requiredLocalSize(kernel), size = given ? given : required;
  if (!size)
    return Error::success();
  if (Error error =
          chooseLocalSize({3, *size, size}, {kernel.getName().str(), {}, required}).takeError())
    return error;
  if (volume(*size) > largestGroup)
    return errorAt(locationOf(kernel),
                   formatv("a work-group on AMDGPU has at most {0} work-items, not {1}",
                           largestGroup, volume(*size)));
  IRBuilder<> builder(kernel.getContext());
  SmallVector<Metadata *, 3> extents;
  for (const uint64_t extent : *size)
    extents.push_back(ConstantAsMetadata::get(builder.getInt32(extent)));
  kernel.setMetadata("reqd_work_group_size", MDNode::get(kernel.getContext(), extents));
  kernel.addFnAttr("amdgpu-flat-work-group-size", formatv("{0},{0}", volume(*size)).str());
  return Error::success();
}

void hideAllBut(Module &module, function_ref<bool(const Function &)> isRoot) {
  for (Function &function : module)
    if (!function.isDeclaration()) {
      function.setLinkage(isRoot(function) ? GlobalValue::ExternalLinkage
                                           : GlobalValue::InternalLinkage);
      function.setComdat(nullptr);
    }
}

} // namespace

bool isAmdgpuIR(const Module &module) {
  if (module.getTargetTriple().getArch() != Triple::UnknownArch)
    return module.getTargetTriple().isAMDGCN();
  return any_of(module, [](const Function &function) {
    return isShader(function) || function.getCallingConv() == CallingConv::AMDGPU_KERNEL ||
           function.getName().starts_with("llvm.amdgcn.");
  });
}

Triple tripleFor(const Module &module) {
  const Triple &own = module.getTargetTriple();
  if (own.isAMDGCN() && own.getOS() != Triple::UnknownOS)
    return own;
  return Triple(any_of(module, isShader) ? "amdgcn-amd-amdpal" : "amdgcn-amd-amdhsa");
}

unsigned widestSubgroup(const Module &module, std::optional<unsigned> lanes) {
  unsigned widest = lanes.value_or(0);
  for (const Function &function : module)
    widest = std::max({widest, waveSizeOf(function), requiredSubgroupSize(function).value_or(0)});
  return widest;
}

Error checkWaveSize(const Module &module, const Processor &processor) {
  for (const Function &function : module)
    if (const unsigned lanes = waveSizeOf(function); lanes != 0 && lanes != processor.waveSize)
      return errorAt(locationOf(function),
                     formatv("'{0}' was written for waves of {1} lanes, but gets {2} on {3}",
                             function.getName(), lanes, processor.waveSize, processor.name));
  return Error::success();
}

Error constrainKernels(Module &module, const std::optional<Size3> &localSize) {
  for (Function *kernel : kernelsOf(module))
    if (Error error = constrain(*kernel, localSize))
      return error;
  return Error::success();
}

Error keepEntry(Module &module, StringRef name) {
  if (name.empty())
    return Error::success();
  Function *entry = module.getFunction(name);
  if (!entry || !isShader(*entry))
    if (Error error = findKernel(module, name).moveInto(entry))
      return error;
  hideAllBut(module, [&](const Function &function) { return &function == entry; });
  return Error::success();
}

Error exportRoots(Module &module) {
  const std::vector<Function *> kernels = kernelsOf(module);
  for (Function *kernel : kernels) {
    if (Error error = signatureOf(*kernel).takeError())
      return error;
    kernel->addFnAttr(uniformGroupsAttribute, "true");
  }
  const auto isRoot = [&](const Function &function) {
    return kernels.empty() ? !function.isDeclaration() && !function.hasLocalLinkage()
                           : isKernel(function);
  };
  if (none_of(module, isRoot))
    return errorAt({module.getModuleIdentifier()},
                   "the file has no kernel, and no function to export");
  hideAllBut(module, isRoot);
  for (GlobalVariable &variable : module.globals())
    if (!variable.isDeclaration()) {
      variable.setLinkage(GlobalValue::InternalLinkage);
      variable.setComdat(nullptr);
    }
  return Error::success();
}

Error prepareForLoader(Module &module) {
  for (const Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty())
      return errorAt({module.getModuleIdentifier()},
                     "function '" + function.getName() + "' is called but not defined");
  for (GlobalVariable &variable : module.globals())
    if (variable.isDeclaration()) {
      variable.setVisibility(GlobalValue::DefaultVisibility);
      variable.setDSOLocal(false);
    }
  return Error::success();
}

} // namespace lanewise::amdgpu
