#include "support/Png.h"

#include "support/Diagnostic.h"
#include "support/Limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Endian.h>
#include <png.h>

#include <csetjmp>

using namespace llvm;

namespace lanewise {
namespace {

void keepError(png_structp png, const char *text) {
  *static_cast<std::string *>(png_get_error_ptr(png)) = text;
  png_longjmp(png, 1);
}

void ignoreWarning(png_structp, const char *) {}

/// libpng reports an error by longjmp, so `calls` must own nothing that has a destructor.
bool attempt(png_structp png, function_ref<void()> calls) {
  if (setjmp(png_jmpbuf(png)) != 0)
    return false;
  calls();
  return true;
}

void readBytes(png_structp png, png_bytep bytes, size_t count) {
  StringRef &rest = *static_cast<StringRef *>(png_get_io_ptr(png));
  if (count > rest.size())
    png_error(png, "the file ends early");
  std::copy_n(rest.bytes_begin(), count, bytes);
  rest = rest.drop_front(count);
}

void writeBytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<std::string *>(png_get_io_ptr(png))->append(bytes, bytes + count);
}

std::vector<png_bytep> rowsOf(std::vector<uint8_t> &bytes, uint32_t height) {
  std::vector<png_bytep> rows(height);
  for (auto [y, row] : enumerate(rows))
    row = &bytes[y * (bytes.size() / height)];
  return rows;
}

} // namespace

Expected<Picture> decodePng(MemoryBufferRef file) {
  std::string error;
  const auto refuse = [&](const Twine &text) {
    return errorAt({file.getBufferIdentifier().str()}, "cannot read the picture: " + text);
  };
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &error, keepError, ignoreWarning);
  png_infop info = png_create_info_struct(png);
  const scope_exit destroy([&] { png_destroy_read_struct(&png, &info, nullptr); });
  StringRef rest = file.getBuffer();
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_read_fn(png, &rest, readBytes);
  if (!attempt(png, [&] {
        png_read_info(png, info);
        png_set_expand(png);
        png_set_interlace_handling(png);
        png_read_update_info(png, info);
      }))
    return refuse(error);

  Picture picture;
  picture.width = png_get_image_width(png, info);
  picture.height = png_get_image_height(png, info);
  picture.channels = png_get_channels(png, info);
  picture.bits = png_get_bit_depth(png, info);
  const uint64_t pixels = uint64_t(picture.width) * picture.height;
  if (pixels > limits::picturePixels)
    return refuse("it is past the limit of " + Twine(limits::picturePixels) + " pixels");
  std::vector<uint8_t> bytes(png_get_rowbytes(png, info) * picture.height);
  std::vector<png_bytep> rows = rowsOf(bytes, picture.height);
  if (!attempt(png, [&] { png_read_image(png, rows.data()); }))
    return refuse(error);
  picture.samples.resize(pixels * picture.channels);
  for (auto [index, sample] : enumerate(picture.samples))
    sample = picture.bits == 8 ? bytes[index] : support::endian::read16be(&bytes[2 * index]);
  return picture;
}

Expected<std::string> encodePng(const Picture &picture) {
  std::vector<uint8_t> bytes;
  for (const uint16_t sample : picture.samples) {
    if (picture.bits == 16)
      bytes.push_back(sample >> 8);
    bytes.push_back(sample);
  }
  std::vector<png_bytep> rows = rowsOf(bytes, picture.height);
  constexpr int colourTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGB_ALPHA};

  std::string error;
  std::string file;
  png_structp png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, keepError, ignoreWarning);
  png_infop info = png_create_info_struct(png);
  const scope_exit destroy([&] { png_destroy_write_struct(&png, &info); });
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_write_fn(png, &file, writeBytes, [](png_structp) {});
  if (!attempt(png, [&] {
        png_set_IHDR(png, info, picture.width, picture.height, picture.bits,
                     colourTypes[picture.channels - 1], PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        png_set_rows(png, info, rows.data());
        png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
      }))
    return usageError("cannot encode a picture of " + Twine(picture.width) + "x" +
                      Twine(picture.height) + " pixels: " + error);
  return file;
}

} // namespace lanewise
