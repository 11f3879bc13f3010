# Two kinds of test: GoogleTest for libraries and properties, and lit for the command.
find_package(GTest REQUIRED)
include(GoogleTest)

# Material that may lie beside the checkout. Tests that need it are skipped without it.
set(LANEWISE_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Other projects' test inputs")

set(LANEWISE_LAVAPIPE ${PROJECT_SOURCE_DIR}/build/lavapipe/lavapipe.json CACHE FILEPATH
  "The manifest of the lavapipe that tests run on, which `make lavapipe` unpacks")
set(LANEWISE_SWIFTSHADER /usr/lib/chromium/vk_swiftshader_icd.json CACHE FILEPATH
  "The manifest of SwiftShader, which comes with Chromium")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Inputs/|/tests/api/opencl/|/tests/fuzz/")
add_executable(lanewise-tests ${sources})
lanewise_configure(lanewise-tests)
target_include_directories(lanewise-tests PRIVATE .)
target_link_libraries(lanewise-tests PRIVATE lanewise_all GTest::gmock GTest::gtest_main)
set_source_files_properties(structurize/StructureRules.cpp PROPERTIES
  COMPILE_OPTIONS -isystem${LANEWISE_GLSLANG}/include)
find_path(LANEWISE_SPIRV_GRAMMARS extinst.glsl.std.450.grammar.json PATH_SUFFIXES spirv/unified1
  REQUIRED)
set_source_files_properties(ir/BuiltinsTest.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_SPIRV_GRAMMARS="${LANEWISE_SPIRV_GRAMMARS}")
set_source_files_properties(random/Linked.cpp target/cpu/NeonTest.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
set_source_files_properties(exec/ChooseLavapipe.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_LAVAPIPE="${LANEWISE_LAVAPIPE}")
set_source_files_properties(exec/SwiftShader.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_SWIFTSHADER="${LANEWISE_SWIFTSHADER}")
gtest_discover_tests(lanewise-tests DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 900 ENVIRONMENT LANEWISE_ASSERTIONS=1)

# The runtime's own tests again, with all of its code under a sanitizer.
file(GLOB runtime CONFIGURE_DEPENDS runtime/*.cpp ../src/runtime/*.cpp)
foreach(sanitizer IN LISTS LANEWISE_SANITIZERS)
  set(target lanewise-runtime-tests-${sanitizer})
  add_executable(${target} EXCLUDE_FROM_ALL ${runtime})
  target_link_libraries(${target} PRIVATE lanewise_abi GTest::gtest_main)
  target_compile_options(${target} PRIVATE -fsanitize=${sanitizer} -gline-tables-only)
  target_link_options(${target} PRIVATE -fsanitize=${sanitizer})
endforeach()

add_subdirectory(fuzz)
add_subdirectory(api/opencl)

add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv --show-unsupported
  -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR} -Dshared=${LANEWISE_SHARED}
  -Dchecked=${LANEWISE_CHECKED} -Dlavapipe=${LANEWISE_LAVAPIPE}
  -Dswiftshader=${LANEWISE_SWIFTSHADER}
  -Dglslang=${LANEWISE_GLSLANG} -Dglslang_version=${LANEWISE_GLSLANG_VERSION}
  ${CMAKE_CURRENT_SOURCE_DIR})
