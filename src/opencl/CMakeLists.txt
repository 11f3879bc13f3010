# The installable client driver, and build/icd/lanewise.icd, which names it to the loader.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_opencl MODULE ${sources})
lanewise_configure(lanewise_opencl)
target_link_libraries(lanewise_opencl PRIVATE lanewise_driver)
set_source_files_properties(Platform.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")

# -Bsymbolic: the loader has functions of the same names. nodelete: our threads outlive a dlclose.
# The build id keys the kernel cache.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(lanewise_opencl PRIVATE
  LINKER:--as-needed,--version-script=${exports},-Bsymbolic,-z,nodelete,--build-id)
set_target_properties(lanewise_opencl PROPERTIES OUTPUT_NAME lanewise-opencl LINK_DEPENDS ${exports})

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/icd/lanewise.icd
  CONTENT "$<TARGET_FILE:lanewise_opencl>\n")
