#include "exec/cpu/Variants.h"

#include "compiler/Bitcode.h"
#include "compiler/CpuPipeline.h"
#include "target/cpu/Machine.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The fields of a cache entry.
enum CacheField : uint8_t { ObjectField, LayoutField, SecondsField };

/// Clears what the code does not depend on.
cpu::Plan forCompiler(cpu::Plan plan) {
  plan.tile = {};
  plan.fixesValues = false;
  return plan;
}

double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

std::string keyOf(const cpu::Specialization &assumed) {
  const auto &[localSize, smallIds, zeroOffset, smallBuffers, distinct, clipped, alignedRuns,
               wholeVectors, images, values] = assumed;
  const Size3 local = localSize.value_or(Size3{});
  std::string key =
      formatv("{0} {1} {2} {3} {4} {5} {6} {7} {8} =", make_range(local.begin(), local.end()),
              smallIds, zeroOffset, smallBuffers, distinct, clipped, alignedRuns, wholeVectors,
              make_range(images.begin(), images.end()));
  for (const std::optional<uint64_t> value : values)
    key += value ? " " + std::to_string(*value) : " ?";
  return key;
}

std::optional<std::vector<std::string>> Variants::recall(StringRef kind, StringRef detail) const {
  return cache.find({kind, options.cpu, detail, bitcode});
}

void Variants::remember(StringRef kind, StringRef detail, ArrayRef<std::string> fields) const {
  cache.store({kind, options.cpu, detail, bitcode}, fields);
}

size_t Variants::size() const {
  const std::scoped_lock lock(mutex);
  return loaded.size();
}

const LoadedCode *Variants::findLoaded(const cpu::Specialization &assumed,
                                       const cpu::Plan &plan) const {
  const cpu::Plan key = forCompiler(plan);
  const std::scoped_lock lock(mutex);
  const auto found = loaded.find(std::tie(assumed, key));
  return found == loaded.end() ? nullptr : &found->second;
}

Expected<const LoadedCode *> Variants::find(const cpu::Specialization &assumed,
                                            const cpu::Plan &plan, CompileRunner runner) {
  if (const LoadedCode *code = findLoaded(assumed, plan))
    return code;
  LoadedCode code;
  if (Error error = runner([&] { return load(assumed, forCompiler(plan)).moveInto(code); }))
    return error;
  const std::scoped_lock lock(mutex);
  return &loaded.try_emplace({assumed, forCompiler(plan)}, std::move(code)).first->second;
}

Expected<LoadedCode> Variants::load(const cpu::Specialization &assumed, const cpu::Plan &plan) {
  const std::string variant = describe(plan) + "; " + keyOf(assumed);
  std::optional<std::vector<std::string>> fields = recall("object", variant);
  if (!fields) {
    if (Error error = compile(assumed, plan).moveInto(fields))
      return error;
    remember("object", variant, *fields);
  }
  compileSeconds = fromField<double>((*fields)[SecondsField]);
  return loadObject((*fields)[ObjectField], groupFunctionName(name),
                    fromField<cpu::GroupLayout>((*fields)[LayoutField]), data.get());
}

Expected<std::vector<std::string>> Variants::compile(const cpu::Specialization &assumed,
                                                     const cpu::Plan &plan) const {
  const auto start = std::chrono::steady_clock::now();
  auto machine = cpu::createMachine(options.cpu);
  if (!machine)
    return machine.takeError();
  LLVMContext context;
  ErrorTrap trap(context);
  std::unique_ptr<Module> module = cantFail(parseBitcodeFile({bitcode, name}, context));
  context.setDiscardValueNames(true);
  auto layout = lowerForCpu(module, assumed, plan, **machine, options.passes);
  if (!layout)
    return layout.takeError();
  std::string object;
  raw_string_ostream out(object);
  const PassTimer timer(options.passes, "(back end)");
  // The machine will serve other compilations.
  const scope_exit restore(
      [&, level = (*machine)->getOptLevel()] { (*machine)->setOptLevel(level); });
  if (plan.isHasty)
    (*machine)->setOptLevel(CodeGenOptLevel::None);
  if (Error error = cpu::emitCode(*module, **machine, CodeGenFileType::ObjectFile, out))
    return error;
  if (Error error = trap.takeErrors())
    return error;
  return std::vector{std::move(object), toField(*layout), toField(secondsSince(start))};
}

} // namespace lanewise
