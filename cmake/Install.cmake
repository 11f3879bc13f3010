# What `cmake --install` installs, and the package for find_package(lanewise).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/lanewise)

# LLVM may lie outside the loader's path.
set_target_properties(lanewise lanewise_api PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS lanewise)
install(TARGETS lanewise_api EXPORT lanewise)
install(TARGETS lanewise_plugin DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/lanewise DESTINATION include)
install(EXPORT lanewise NAMESPACE lanewise:: FILE lanewiseTargets.cmake DESTINATION ${package})

configure_file(cmake/lanewiseConfig.cmake.in lanewiseConfig.cmake @ONLY)
write_basic_package_version_file(lanewiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanewiseConfig.cmake
  ${PROJECT_BINARY_DIR}/lanewiseConfigVersion.cmake DESTINATION ${package})
