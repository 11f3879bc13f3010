# The installed C++ library, which needs LLVM alone at run time.
add_library(lanewise_api SHARED Api.cpp)
add_library(lanewise::lanewise ALIAS lanewise_api)
target_link_libraries(lanewise_api PRIVATE lanewise_without_glslang lanewise_all PUBLIC LLVM)
target_include_directories(lanewise_api INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(lanewise_api SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_features(lanewise_api INTERFACE cxx_std_17)
target_link_options(lanewise_api PRIVATE
  LINKER:--as-needed,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Api.map)
set_target_properties(lanewise_api PROPERTIES
  OUTPUT_NAME lanewise
  EXPORT_NAME lanewise
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Api.map)
