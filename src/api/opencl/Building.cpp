// Building, compiling and linking programs. Each call does its work before it returns.
#include "api/opencl/Options.h"
#include "api/opencl/Program.h"

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

using BuildCallback = void(CL_CALLBACK *)(cl_program, void *);

cl_int checkRequest(const Context &context, cl_uint deviceCount, const cl_device_id *devices,
                    BuildCallback notify, void *data) {
  return !notify && data ? CL_INVALID_VALUE : context.checkDevices(deviceCount, devices);
}

/// Puts any error into the log, and tells whether there was one.
bool failed(Build &build, Error error) {
  if (!error)
    return false;
  raw_string_ostream log(build.log);
  printErrors(std::move(error), log);
  return true;
}

Error readOptions(Build &build, std::vector<std::string> &flags) {
  Error error = parseCompilerOptions(build.options).moveInto(flags);
  build.hasArgumentInfo = is_contained(flags, "-cl-kernel-arg-info");
  build.needsWholeGroups = is_contained(flags, "-cl-uniform-work-group-size");
  return error;
}

Error loadExecutable(Build &build, const Cache &cache, StringRef source = "") {
  if (build.binary->kind != Binary::Executable)
    return Error::success();
  return loadProgram(*build.binary, cache, source).moveInto(build.loaded);
}

/// Compiles the program's SPIR-V or source. `unit` gives the flags and the headers for the latter.
Error compile(Build &build, const Program &program, SourceUnit unit, Binary::Kind kind) {
  const Cache cache = Cache::fromEnvironment();
  raw_string_ostream log(build.log);
  if (program.source())
    unit.text = *program.source();
  Expected<Binary> binary =
      program.spirv() ? compileUnit(*program.spirv(), program.specializations(), kind, cache)
                      : compileUnit(unit, kind, cache, log);
  if (Error error = std::move(binary).moveInto(build.binary))
    return error;
  return loadExecutable(build, cache, unit.text);
}

Error link(Build &build, ArrayRef<Binary> inputs, Binary::Kind kind) {
  if (inputs.size() == 1 && inputs.front().kind == kind)
    build.binary = inputs.front();
  else if (Error error = linkBinaries(inputs, kind).moveInto(build.binary))
    return error;
  return loadExecutable(build, Cache::fromEnvironment());
}

/// Calls the host's callback after any build that has run, whether or not it succeeded.
cl_int announce(Program &program, cl_int code, BuildCallback notify, void *data) {
  if (notify && code != CL_INVALID_OPERATION)
    notify(&program, data);
  return code;
}

} // namespace

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id *devices,
                      const char *options, BuildCallback notify, void *data) {
  Program *program = Program::from(handle);
  if (!program)
    return CL_INVALID_PROGRAM;
  if (const cl_int code = checkRequest(*program->context, deviceCount, devices, notify, data))
    return code;
  if (std::holds_alternative<std::monostate>(program->origin))
    return CL_INVALID_OPERATION;
  const cl_int code = program->rebuild(options, [&](Build &build) {
    std::vector<std::string> flags;
    if (failed(build, readOptions(build, flags)))
      return CL_INVALID_BUILD_OPTIONS;
    const auto *binary = std::get_if<Binary>(&program->origin);
    Error error = binary ? link(build, *binary, Binary::Executable)
                         : compile(build, *program, {{}, flags, {}}, Binary::Executable);
    return failed(build, std::move(error)) ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
  });
  return announce(*program, code, notify, data);
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id *devices,
                        const char *options, cl_uint headerCount, const cl_program *headers,
                        const char **headerNames, BuildCallback notify, void *data) {
  Program *program = Program::from(handle);
  if (!program)
    return CL_INVALID_PROGRAM;
  if (const cl_int code = checkRequest(*program->context, deviceCount, devices, notify, data))
    return code;
  if (!agree(headerCount, headers) || !agree(headerCount, headerNames))
    return CL_INVALID_VALUE;
  if (!program->source() && !program->spirv())
    return CL_INVALID_OPERATION;
  SourceUnit unit;
  for (cl_uint index = 0; program->source() && index < headerCount; ++index) {
    const Program *header = Program::from(headers[index]);
    if (!header || !header->source())
      return CL_INVALID_PROGRAM;
    if (header->context != program->context)
      return CL_INVALID_CONTEXT;
    if (StringRef(headerNames[index]).empty())
      return CL_INVALID_VALUE;
    unit.headers.emplace_back(headerNames[index], *header->source());
  }
  const cl_int code = program->rebuild(options, [&](Build &build) {
    if (failed(build, readOptions(build, unit.flags)))
      return CL_INVALID_COMPILER_OPTIONS;
    return failed(build, compile(build, *program, unit, Binary::Object))
               ? CL_COMPILE_PROGRAM_FAILURE
               : CL_SUCCESS;
  });
  return announce(*program, code, notify, data);
}

cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id *devices,
                         const char *options, cl_uint inputCount, const cl_program *inputs,
                         BuildCallback notify, void *data, cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  if (const cl_int code = checkRequest(*context, deviceCount, devices, notify, data))
    return fail(status, code);
  if (inputCount == 0 || !inputs)
    return fail(status, CL_INVALID_VALUE);
  Expected<bool> library = parseLinkerOptions(options);
  if (!library)
    return fail(status, context->report(CL_INVALID_LINKER_OPTIONS, library.takeError()));
  std::vector<Binary> binaries;
  bool hasArgumentInfo = false, needsWholeGroups = false;
  for (const cl_program inputHandle : ArrayRef(inputs, inputCount)) {
    const Program *input = Program::from(inputHandle);
    if (!input)
      return fail(status, CL_INVALID_PROGRAM);
    const std::shared_ptr<const Build> build = input->latestBuild();
    if (!build->binary || build->binary->kind == Binary::Executable)
      return fail(status, CL_INVALID_OPERATION);
    binaries.push_back(*build->binary);
    hasArgumentInfo |= build->hasArgumentInfo;
    needsWholeGroups |= build->needsWholeGroups;
  }

  // A link that fails still gives a program, which holds the log.
  DeviceList list;
  readDevices(deviceCount, devices, list);
  auto *program = new Program(*context, std::monostate(), list);
  program->publish();
  const cl_int code = program->rebuild(options, [&](Build &build) {
    build.hasArgumentInfo = hasArgumentInfo;
    build.needsWholeGroups = needsWholeGroups;
    return failed(build, link(build, binaries, *library ? Binary::Library : Binary::Executable))
               ? CL_LINK_PROGRAM_FAILURE
               : CL_SUCCESS;
  });
  give(status, announce(*program, code, notify, data));
  return program;
}
