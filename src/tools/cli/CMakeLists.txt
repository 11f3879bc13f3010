find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise ${sources})
lanewise_configure(lanewise)
target_link_libraries(lanewise PRIVATE lanewise_all CLI11::CLI11)
set_source_files_properties(Command.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")

# `sanitize` and `profile` select the driver, by its path from this program's folder.
include(GNUInstallDirs)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(driver liblanewise-opencl.so)
set_property(SOURCE Watching.cpp PROPERTY COMPILE_DEFINITIONS
  LANEWISE_BUILT_DRIVER="../lib/${driver}" LANEWISE_INSTALLED_DRIVER="${libraries}/${driver}")
