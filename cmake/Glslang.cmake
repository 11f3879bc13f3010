# Finds glslang and SPIRV-Tools: the copy that `make glslang` unpacked, or else the system's.
#
#   lanewise_glslang, lanewise_spirv_tools   targets to link PRIVATE, so that their include path
#                                            reaches only the code that calls them
#   LANEWISE_GLSLANG_VERSION
#   LANEWISE_GLSLANG_LIBRARIES               the shared libraries that are installed with the command
#   LANEWISE_NEWEST_SPIRV_HEADER             the header that the tables of opcodes and names come from
set(LANEWISE_GLSLANG ${PROJECT_SOURCE_DIR}/build/glslang CACHE PATH
  "The folder into which `make glslang` unpacks glslang 16")

find_package(SPIRV-Headers REQUIRED)
add_library(lanewise_glslang INTERFACE)
add_library(lanewise_spirv_tools INTERFACE)

# A glob, so that a build folder notices a copy that arrives later.
file(GLOB library CONFIGURE_DEPENDS ${LANEWISE_GLSLANG}/lib/libglslang.so.*.*.*)
if(library)
  string(REGEX MATCH "([0-9]+)\\.[0-9]+\\.[0-9]+$" LANEWISE_GLSLANG_VERSION ${library})
  set(glslang libglslang.so.${CMAKE_MATCH_1} libglslang-default-resource-limits.so.${CMAKE_MATCH_1})
  # They lie in lib/lanewise, in the build folder as under the prefix of an installed copy.
  set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lanewise)
  foreach(name IN LISTS glslang ITEMS libSPIRV-Tools.so libSPIRV-Tools-opt.so)
    configure_file(${LANEWISE_GLSLANG}/lib/${name} ${folder}/${name} COPYONLY)
    list(APPEND LANEWISE_GLSLANG_LIBRARIES ${folder}/${name})
  endforeach()
  list(TRANSFORM glslang PREPEND ${folder}/)
  target_link_libraries(lanewise_spirv_tools INTERFACE ${folder}/libSPIRV-Tools.so)
  target_link_libraries(lanewise_glslang INTERFACE ${glslang} lanewise_spirv_tools)
  target_include_directories(lanewise_spirv_tools SYSTEM INTERFACE ${LANEWISE_GLSLANG}/include)
  set(LANEWISE_NEWEST_SPIRV_HEADER ${LANEWISE_GLSLANG}/include/spirv/unified1/spirv.hpp11)
else()
  # glslang's package names SPIRV-Tools' targets without finding them.
  foreach(package SPIRV-Tools SPIRV-Tools-opt SPIRV-Tools-link glslang)
    find_package(${package} REQUIRED CONFIG)
  endforeach()
  set(LANEWISE_GLSLANG_VERSION ${glslang_VERSION})
  target_link_libraries(lanewise_spirv_tools INTERFACE SPIRV-Tools-static)
  target_link_libraries(lanewise_glslang INTERFACE
    glslang::SPIRV glslang::glslang-default-resource-limits)
  find_file(LANEWISE_SPIRV_HEADER spirv/unified1/spirv.hpp11 REQUIRED)
  set(LANEWISE_NEWEST_SPIRV_HEADER ${LANEWISE_SPIRV_HEADER})
endif()

if(LANEWISE_GLSLANG_VERSION VERSION_LESS 16)
  message(WARNING "Building with glslang ${LANEWISE_GLSLANG_VERSION}, which refuses some current GLSL. "
    "For glslang 16, install micromamba and run 'make glslang'.")
endif()
