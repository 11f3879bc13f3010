# The installable client driver, and build/icd/lanewise.icd, which names it to the loader.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(Platform.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")

# The driver has its own hidden LLVM. The host may use the shared one too, which has one set of
# options for the whole process, and aborts if a second clang registers its own.
file(GLOB llvm ${LLVM_LIBRARY_DIR}/libLLVM*.a)
find_package(ZLIB REQUIRED)
find_library(LANEWISE_ZSTD zstd REQUIRED)

function(lanewise_client_driver target file)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE
    lanewise_without_glslang lanewise_all ZLIB::ZLIB ${LANEWISE_ZSTD})
  # As options, the archives come before the shared library that the layers name.
  target_link_options(${target} PRIVATE LINKER:--start-group ${llvm} LINKER:--end-group,--gc-sections)
  # -Bsymbolic: the loader has functions of the same names. nodelete: our threads outlive a dlclose.
  # The build id keys the kernel cache. Exit.cpp explains --wrap.
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
  target_link_options(${target} PRIVATE
    LINKER:--as-needed,--version-script=${exports},-Bsymbolic,-z,nodelete,--build-id
    LINKER:--wrap=__cxa_atexit)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} LINK_DEPENDS ${exports})
endfunction()

lanewise_client_driver(lanewise_opencl lanewise-opencl ${sources})
lanewise_configure(lanewise_opencl)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/icd/lanewise.icd
  CONTENT "$<TARGET_FILE:lanewise_opencl>\n")

# A sanitizer sees all code that keeps state between calls. The compiler's passes, which work on
# one thread's own module, come from the ordinary libraries.
file(GLOB stateful CONFIGURE_DEPENDS ../../runtime/*.cpp ../../exec/cpu/*.cpp)
foreach(name Binary Build BuildId Cache FileLog)
  list(APPEND stateful ../../compiler/${name}.cpp)
endforeach()
foreach(sanitizer IN LISTS LANEWISE_SANITIZERS)
  set(target lanewise_opencl_${sanitizer})
  lanewise_client_driver(${target} lanewise-opencl-${sanitizer} EXCLUDE_FROM_ALL
    ${sources} ${stateful})
  target_compile_options(${target} PRIVATE -fsanitize=${sanitizer} -gline-tables-only)
endforeach()
