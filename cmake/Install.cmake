# What `cmake --install` installs, and the package for find_package(lanewise).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/lanewise)

# LLVM may lie outside the loader's path.
set_target_properties(lanewise lanewise_api lanewise_opencl
  PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS lanewise)
install(TARGETS lanewise_api EXPORT lanewise)
install(TARGETS lanewise_plugin lanewise_opencl DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/lanewise DESTINATION include)
install(EXPORT lanewise NAMESPACE lanewise:: FILE lanewiseTargets.cmake DESTINATION ${package})

configure_file(cmake/lanewiseConfig.cmake.in lanewiseConfig.cmake @ONLY)
write_basic_package_version_file(lanewiseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanewiseConfig.cmake
  ${PROJECT_BINARY_DIR}/lanewiseConfigVersion.cmake DESTINATION ${package})

# The file that names the OpenCL driver. The prefix is known only when installing, and the loader
# reads /etc alone unless it is told another folder.
install(CODE "set(libraries \"${CMAKE_INSTALL_LIBDIR}\")")
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  cmake_path(ABSOLUTE_PATH libraries BASE_DIRECTORY "${prefix}")
  string(REGEX REPLACE "^/usr(/local)?/?$" "" root "${prefix}")
  set(icd "${root}/etc/OpenCL/vendors/lanewise.icd")
  message(STATUS "Installing: $ENV{DESTDIR}${icd}")
  file(WRITE "$ENV{DESTDIR}${icd}" "${libraries}/$<TARGET_FILE_NAME:lanewise_opencl>\n")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]])
