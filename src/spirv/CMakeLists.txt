find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)

lanewise_layer(spirv lanewise_support SPIRV-Headers::SPIRV-Headers SPIRV-Tools-static)

# The names of opcodes and built-ins, taken from Khronos's header.
find_file(LANEWISE_SPIRV_HEADER spirv/unified1/spirv.hpp11 REQUIRED)
file(READ ${LANEWISE_SPIRV_HEADER} header)
string(REPLACE ";" "" header "${header}")
set(opcode "case Op::([A-Za-z0-9_]+): .hasResult = ([a-z]+) .hasResultType = ([a-z]+)")
string(REGEX MATCHALL "${opcode}" opcodes "${header}")
string(REGEX REPLACE "${opcode};?" "OPCODE(\\1, \\2, \\3)\n" opcodes "${opcodes}")
string(REGEX MATCH "enum class BuiltIn [^}]+" builtIns "${header}")
string(REGEX MATCHALL "[A-Za-z0-9]+ =" builtIns "${builtIns}")
string(REGEX REPLACE "([A-Za-z0-9]+) =;?" "BUILT_IN(\\1)\n" builtIns "${builtIns}")
file(CONFIGURE OUTPUT Opcodes.inc CONTENT "${opcodes}")
file(CONFIGURE OUTPUT BuiltInNames.inc CONTENT "${builtIns}")
target_include_directories(lanewise_spirv PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
