#include "compiler/CudaBinary.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/Endian.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral magic = "lanewise.cu\n";
constexpr uint32_t version = 1;

/// This comes between the magic bytes and the bitcode.
struct Header {
  support::ulittle32_t version, kind, architecture, hasManagedVariables, checksum;
  support::ulittle64_t size;
};

uint32_t checksumOf(StringRef bitcode) { return crc32(arrayRefFromStringRef(bitcode)); }

} // namespace

std::string encodeCudaBinary(const CudaBinary &binary) {
  Header header;
  header.version = version;
  header.kind = binary.kind;
  header.architecture = binary.architecture;
  header.hasManagedVariables = binary.hasManagedVariables;
  header.checksum = checksumOf(binary.bitcode);
  header.size = binary.bitcode.size();
  return (magic + StringRef(reinterpret_cast<const char *>(&header), sizeof header) +
          binary.bitcode)
      .str();
}

Expected<CudaBinary> consumeCudaBinary(StringRef &bytes) {
  if (!bytes.consume_front(magic) || bytes.size() < sizeof(Header))
    return usageError("the device code was not compiled by lanewise-nvcc");
  const auto &header = *reinterpret_cast<const Header *>(bytes.data());
  if (header.version != version)
    return usageError("the device code has format version " + Twine(header.version) +
                      "; this release reads version " + Twine(version));
  const CudaBinary binary{static_cast<CudaBinary::Kind>(header.kind.value()), header.architecture,
                          header.hasManagedVariables != 0,
                          bytes.substr(sizeof header, header.size)};
  if (!is_contained({CudaBinary::Relocatable, CudaBinary::Executable}, binary.kind) ||
      binary.bitcode.size() != header.size || header.checksum != checksumOf(binary.bitcode))
    return usageError("the device code is damaged");
  bytes = bytes.drop_front(sizeof header + header.size);
  return binary;
}

Expected<CudaBinary> cudaBinaryAt(const void *start) {
  StringRef bytes(static_cast<const char *>(start), PTRDIFF_MAX);
  return consumeCudaBinary(bytes);
}

} // namespace lanewise
