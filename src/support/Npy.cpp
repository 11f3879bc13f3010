#include "support/Npy.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral magic = "\x93NUMPY";

/// The header is a Python dictionary. This gives the text from the value of `key` onwards.
StringRef valueOf(StringRef header, StringRef key) {
  for (const char *quote : {"'", "\""}) {
    StringRef rest = header.split((quote + key + quote).str()).second.ltrim();
    if (rest.consume_front(":"))
      return rest.ltrim();
  }
  return {};
}

bool parseShape(StringRef text, std::vector<uint64_t> &shape) {
  if (!text.consume_front("(") || !text.contains(')'))
    return false;
  SmallVector<StringRef> parts;
  SplitString(text.split(')').first, parts, ", L"); // Python 2 wrote `3L`.
  return all_of(parts, [&](StringRef part) { return to_integer(part, shape.emplace_back(), 10); });
}

/// Parses a dtype such as `<f4`.
bool parseType(StringRef text, NpyArray &array) {
  text = text.ltrim("<>|=");
  if (text.empty() || !StringRef("iufb").contains(text.front()))
    return false;
  array.kind = text.front();
  return to_integer(text.drop_front(), array.itemBytes, 10) && isPowerOf2_32(array.itemBytes) &&
         array.itemBytes <= (array.kind == 'b' ? 1 : 8) &&
         (array.kind != 'f' || array.itemBytes > 1);
}

/// In Fortran order the first index runs fastest.
std::string fromFortranOrder(StringRef data, const NpyArray &array) {
  std::string result(data.size(), '\0');
  for (uint64_t item = 0; item < data.size() / array.itemBytes; ++item) {
    uint64_t place = 0;
    uint64_t rest = item;
    for (const uint64_t extent : array.shape) {
      place = place * extent + rest % extent;
      rest /= extent;
    }
    std::copy_n(data.data() + item * array.itemBytes, array.itemBytes,
                &result[place * array.itemBytes]);
  }
  return result;
}

} // namespace

Expected<NpyArray> decodeNpy(MemoryBufferRef file) {
  const auto refuse = [&](const Twine &text) {
    return errorAt({file.getBufferIdentifier().str()}, text);
  };
  StringRef rest = file.getBuffer();
  if (!rest.consume_front(magic) || rest.size() < 6)
    return refuse("this is not a .npy file");
  const unsigned version = rest.bytes_begin()[0];
  if (version < 1 || version > 3)
    return refuse("version " + Twine(version) + " of the .npy format is not supported");
  const uint64_t headerBytes = version == 1 ? support::endian::read16le(rest.data() + 2)
                                            : support::endian::read32le(rest.data() + 2);
  rest = rest.drop_front(version == 1 ? 4 : 6);
  const StringRef header = rest.take_front(headerBytes);
  const StringRef descr = valueOf(header, "descr");
  const StringRef order = valueOf(header, "fortran_order");
  NpyArray array;
  if (header.size() != headerBytes || descr.empty() || order.empty() ||
      !parseShape(valueOf(header, "shape"), array.shape))
    return refuse("the .npy header is damaged");
  if (descr.starts_with("["))
    return refuse("a structured dtype is not supported; save raw bytes with tofile()");
  const StringRef type = descr.drop_front().split(descr.front()).first;
  if (!parseType(type, array))
    return refuse("the dtype '" + type + "' is not supported");

  uint64_t bytes = array.itemBytes;
  for (const uint64_t extent : array.shape)
    bytes = SaturatingMultiply(bytes, extent);
  const StringRef data = rest.drop_front(headerBytes);
  if (data.size() != bytes)
    return refuse("the header promises " + Twine(bytes) + " bytes of data, but the file has " +
                  Twine(data.size()));
  array.data = order.starts_with("True") ? fromFortranOrder(data, array) : data.str();
  if (type.starts_with(">"))
    for (uint64_t at = 0; at < bytes; at += array.itemBytes)
      std::reverse(&array.data[at], &array.data[at + array.itemBytes]);
  return array;
}

std::string encodeNpy(const NpyArray &array) {
  std::string header;
  raw_string_ostream out(header);
  out << "{'descr': '" << (array.itemBytes == 1 ? '|' : '<') << array.kind << array.itemBytes
      << "', 'fortran_order': False, 'shape': (";
  interleaveComma(array.shape, out);
  out << (array.shape.size() == 1 ? ",), }" : "), }");

  // The header ends in a newline, and the data starts at a multiple of 64 bytes.
  char versionAndLength[4] = {1, 0};
  const size_t prefix = magic.size() + sizeof versionAndLength;
  header.resize(alignTo(prefix + header.size() + 1, 64) - prefix, ' ');
  header.back() = '\n';
  support::endian::write16le(versionAndLength + 2, header.size());
  return magic.str().append(versionAndLength, sizeof versionAndLength) + header + array.data;
}

} // namespace lanewise
