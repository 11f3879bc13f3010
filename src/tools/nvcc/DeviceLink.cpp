// Clang puts an object's relocatable code into the section `__nv_relfatbin`. The object's
// constructor calls `__cudaRegisterLinkedBinaryID`, with an ID of its own, and passes a function
// that registers its kernels and variables. The device link must define all those functions.
#include "tools/nvcc/DeviceLink.h"

#include "compiler/CudaBuild.h"
#include "support/Files.h"
#include "tools/nvcc/HostPass.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::nvcc {
namespace {

constexpr StringLiteral registrationPrefix = "__cudaRegisterLinkedBinary";

struct DeviceCode {
  std::vector<CudaObject> objects;
  std::set<std::string> called, defined;

  Error addObject(const object::ObjectFile &file, const std::string &name, bool isInLibrary) {
    for (const object::SymbolRef symbol : file.symbols())
      if (const auto text = expectedToOptional(symbol.getName());
          text && text->starts_with(registrationPrefix) &&
          all_of(*text, [](char letter) { return isAlnum(letter) || letter == '_'; }))
        (expectedToOptional(symbol.getSection()) == file.section_end() ? called : defined)
            .insert(text->str());
    for (const object::SectionRef section : file.sections()) {
      if (expectedToOptional(section.getName()) != "__nv_relfatbin")
        continue;
      Expected<StringRef> bytes = section.getContents();
      if (!bytes)
        return bytes.takeError();
      objects.push_back({name, bytes->str(), isInLibrary});
    }
    return Error::success();
  }

  /// A file that is no object or archive, such as a linker script, is left to the host's linker.
  Error addFile(const std::string &path) {
    const auto file = expectedToOptional(object::createBinary(path));
    if (const auto *single = file ? dyn_cast<object::ObjectFile>(file->getBinary()) : nullptr)
      return single->isRelocatableObject() ? addObject(*single, path, false) : Error::success();
    const auto *archive = file ? dyn_cast<object::Archive>(file->getBinary()) : nullptr;
    if (!archive)
      return Error::success();
    Error reading = Error::success(), adding = Error::success();
    for (const object::Archive::Child &child : archive->children(reading))
      if (const auto member = expectedToOptional(child.getAsBinary()))
        if (const auto *single = dyn_cast<object::ObjectFile>(member->get()))
          adding = joinErrors(std::move(adding), addObject(*single, path, true));
    return joinErrors(std::move(reading), std::move(adding));
  }
};

Words staticLibraries(const Options &options) {
  Words paths;
  for (const std::string &name : options.libraries)
    for (const std::string &folder : options.libraryFolders)
      if (std::string path = folder + "/lib" + name + ".a"; sys::fs::exists(path)) {
        paths.push_back(std::move(path));
        break;
      }
  return paths;
}

/// C source that holds the binary, and registers each object's names with it.
std::string registrationSource(StringRef binary, const std::set<std::string> &functions) {
  std::string text = "void **__cudaRegisterFatBinary(const void *);\n"
                     "void __cudaRegisterFatBinaryEnd(void **);\n"
                     "static const _Alignas(8) char code[] = \"";
  for (const char byte : binary)
    text += "\\x" + toHex(StringRef(&byte, 1));
  text += "\";\nstatic const struct { int magic, version; const void *code, *unused; }\n"
          "    wrapper = {0x466243b1, 1, code};\n";
  for (const std::string &name : functions)
    text += "__attribute__((weak, visibility(\"hidden\"))) void " + name +
            "(void (*registerNames)(void **)) {\n"
            "  void **program = __cudaRegisterFatBinary(&wrapper);\n"
            "  registerNames(program);\n"
            "  __cudaRegisterFatBinaryEnd(program);\n}\n";
  return text;
}

} // namespace

Expected<bool> linkDeviceCode(Session &session, ArrayRef<std::string> files,
                              const std::string &output, bool isForced) {
  DeviceCode code;
  const Words libraries = staticLibraries(session.options);
  // A library may be named twice, for the host's linker.
  std::set<sys::fs::UniqueID> seen;
  for (const std::string &path : concat<const std::string>(files, libraries))
    if (sys::fs::UniqueID id; !sys::fs::getUniqueID(path, id) && seen.insert(id).second)
      if (Error error = code.addFile(path))
        return error;
  if (!isForced && std::ranges::includes(code.defined, code.called))
    return false;
  Expected<std::string> binary = linkCudaObjects(code.objects);
  if (!binary)
    return binary.takeError();
  Expected<std::string> source = session.temporaryFile("c");
  if (!source)
    return source.takeError();
  if (Error error = writeFile(*source, registrationSource(*binary, code.called)))
    return error;
  if (Error error = runClang(session, {"-xc", "-w", "-fPIC", "-c", *source, "-o", output}))
    return error;
  return true;
}

} // namespace lanewise::nvcc
