// Programs, and the state that building leaves in them.
#pragma once

#include "api/opencl/Context.h"
#include "compiler/Build.h"
#include "exec/cpu/LoadedProgram.h"

#include <variant>

namespace lanewise::opencl {

/// The result of one build, compilation or link. It is immutable, so sharing it needs no lock.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::optional<Binary> binary;
  LoadedProgram loaded;
  /// Whether `-cl-kernel-arg-info` was given to this build, or to any input of a link.
  bool hasArgumentInfo = false;
  /// The same for `-cl-uniform-work-group-size`.
  bool needsWholeGroups = false;

  bool isExecutable() const {
    return status == CL_BUILD_SUCCESS && binary->kind == Binary::Executable;
  }
};

class Program : public Object<Program, _cl_program, CL_INVALID_PROGRAM> {
public:
  /// What a program is made from. One that clLinkProgram makes has nothing.
  using ProgramOrigin = std::variant<std::monostate, std::string, SpirvUnit, Binary>;

  /// No devices means those of the context.
  Program(Context &context, ProgramOrigin origin, const DeviceList &devices = {});

  /// Whether a query may name this device. It may name none if the program has only one.
  bool suits(cl_device_id device) const {
    return device ? isAmong(device, devices) : devices.size() == 1;
  }

  const std::string *source() const { return std::get_if<std::string>(&origin); }
  const SpirvUnit *spirv() const { return std::get_if<SpirvUnit>(&origin); }
  std::shared_ptr<const Build> latestBuild() const;

  /// Sets a specialization constant for the next build of a SPIR-V program.
  void specialize(uint32_t id, uint64_t bits);
  Specializations specializations() const;

  /// Runs `step`, which fills in a new build and returns an error code, on a thread that suits the
  /// compiler. Refuses while another build runs or the program has kernels.
  cl_int rebuild(const char *options, llvm::function_ref<cl_int(Build &)> step);

  const Ref<Context> context;
  /// One build serves all of them.
  const DeviceList devices;
  const ProgramOrigin origin;
  std::atomic<unsigned> kernelCount = 0;
  /// Held during the build that clCreateKernel starts for a binary that has not been built.
  ForkSafeMutex implicitBuild;

private:
  mutable ForkSafeMutex mutex;
  std::shared_ptr<const Build> build;
  Specializations constants;
};

} // namespace lanewise::opencl
