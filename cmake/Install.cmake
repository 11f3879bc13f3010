# What `cmake --install` installs, and the package for find_package(lanewise).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/lanewise)

add_custom_command(OUTPUT lanewise.1 lanewise-nvcc.1 VERBATIM
  COMMAND ${CMAKE_COMMAND} -DLANEWISE=$<TARGET_FILE:lanewise> -DNVCC=$<TARGET_FILE:lanewise_nvcc>
    -P ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake
  DEPENDS lanewise lanewise_nvcc ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake)
add_custom_target(lanewise_man_page ALL DEPENDS lanewise.1)

# LLVM may lie outside the loader's path. A path that CMake means to rewrite later ends in an empty
# entry, which would load libraries from the working directory.
set_target_properties(lanewise lanewise_api lanewise_plugin lanewise_opencl lanewise_nvcc
  lanewise_cudart
  PROPERTIES INSTALL_RPATH "$ORIGIN;${LLVM_LIBRARY_DIR}" BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS lanewise)
if(LANEWISE_GLSLANG_LIBRARIES)
  set_property(TARGET lanewise APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib/lanewise)
  install(FILES ${LANEWISE_GLSLANG_LIBRARIES} DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/lanewise)
  install(DIRECTORY ${LANEWISE_GLSLANG}/licenses DESTINATION ${CMAKE_INSTALL_DOCDIR})
endif()
install(FILES ${PROJECT_BINARY_DIR}/lanewise.1 ${PROJECT_BINARY_DIR}/lanewise-nvcc.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
# Bash loads a completion by the name of its command.
foreach(name lanewise lanewise-nvcc)
  install(FILES tools/completion.bash RENAME ${name}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(TARGETS lanewise_api EXPORT lanewise)
install(TARGETS lanewise_plugin lanewise_opencl DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/lanewise DESTINATION include)
install(EXPORT lanewise NAMESPACE lanewise:: FILE lanewiseTargets.cmake DESTINATION ${package})

# The CUDA toolkit has a folder of its own, so that its `nvcc` is on nobody's PATH unasked.
set(toolkit ${CMAKE_INSTALL_LIBDIR}/lanewise/cuda)
install(TARGETS lanewise_nvcc DESTINATION ${toolkit}/bin)
install(TARGETS lanewise_cudart lanewise_cublas DESTINATION ${toolkit}/lib64)
install(DIRECTORY ${PROJECT_BINARY_DIR}/cuda/include DESTINATION ${toolkit})
install(CODE "
  include(\"${CMAKE_CURRENT_LIST_DIR}/CudaToolkit.cmake\")
  lanewise_install_toolkit(\"${toolkit}\" \"${CMAKE_INSTALL_BINDIR}\")")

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

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The lanewise project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler, checker and OpenCL driver for GPU kernels")
  set(CPACK_PACKAGE_DESCRIPTION "It knows which values are the same in every thread.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # CUDA files include clang's and the host's headers, lld links AMDGPU code objects, and g++ CUDA
  # programs.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm22, libclang-common-22-dev, lld-22, ocl-icd-libopencl1, g++, libomp5-19")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "mlir-22-tools, llvm-22-dev, mesa-vulkan-drivers, libthrust-dev, libcu++-dev, libomp-22-dev")
  set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
  set(triggers ${PROJECT_BINARY_DIR}/debian/triggers)
  file(WRITE ${triggers} "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${triggers})
  include(CPack)
endif()
