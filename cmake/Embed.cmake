# Puts a file into a library, so that nothing has to be found at run time.

# Adds `llvm::StringRef lanewise::FUNCTION()` to TARGET. It returns the bytes of FILE, and a zero
# byte follows them.
function(lanewise_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <llvm/ADT/StringRef.h>
asm(R"(.pushsection .rodata
.balign 16
lanewise_@function@_begin: .incbin "@file@"
lanewise_@function@_end: .byte 0
.popsection)");
extern "C" __attribute__((visibility("hidden"))) const char lanewise_@function@_begin[],
    lanewise_@function@_end[];
namespace lanewise {
llvm::StringRef @function@() {
  return {lanewise_@function@_begin, size_t(lanewise_@function@_end - lanewise_@function@_begin)};
}
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
