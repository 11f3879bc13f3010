# Puts a file into a library, so that nothing has to be found at run time.

# Adds `llvm::StringRef lanewise::FUNCTION()` to TARGET. It returns the bytes of FILE, and a zero
# byte follows them.
function(lanewise_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <llvm/ADT/StringRef.h>
#pragma clang diagnostic ignored "-Wc23-extensions"
namespace lanewise {
llvm::StringRef @function@() {
  alignas(16) static const unsigned char bytes[] = {
#embed "@file@" suffix(,)
      0};
  return {reinterpret_cast<const char *>(bytes), sizeof bytes - 1};
}
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
