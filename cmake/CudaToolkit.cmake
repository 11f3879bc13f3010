# The small files that build systems expect in a CUDA toolkit. Both the build and the installation
# write them, since they hold the toolkit's path.

# NVIDIA's libraries are linker scripts that name ours, with PREFIX in front. Those have no SONAME, so
# a program records their whole path, and runs whatever linked it. Clang compiles OpenMP for LLVM's
# library, which g++ would not add: OPENMP names it.
function(lanewise_write_libraries folder prefix openmp)
  set(runtime "\"${prefix}liblanewise-cuda.so\"")
  set(blas "\"${prefix}liblanewise-cublas.so\"")
  foreach(name cudart.so cudart_static.a)
    file(WRITE "${folder}/lib64/lib${name}" "INPUT(AS_NEEDED(${runtime} ${openmp}))\n")
  endforeach()
  foreach(name cublas.so cublasLt.so cublas_static.a cublasLt_static.a)
    file(WRITE "${folder}/lib64/lib${name}" "INPUT(AS_NEEDED(${blas}))\n")
  endforeach()
endfunction()

# Writes into FOLDER a toolkit that will be used at PATH.
function(lanewise_complete_toolkit folder path)
  # CMake takes this folder as the sign of a toolkit.
  file(MAKE_DIRECTORY "${folder}/nvvm/libdevice")

  # Makefiles ask this program for the GPU's architecture.
  file(WRITE "${folder}/bin/__nvcc_device_query" "#!/bin/sh\nprintf 80\n")
  file(CHMOD "${folder}/bin/__nvcc_device_query" PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

  lanewise_write_libraries("${folder}" "${path}/lib64/" -l:libomp.so.5)

  # Programs often name these without calling them. A call fails by its name.
  foreach(name cudadevrt.a culibos.a cuda.so curand.so nvToolsExt.so)
    file(WRITE "${folder}/lib64/lib${name}" "!<arch>\n")
  endforeach()
endfunction()

# Runs at installation. Both folders may be relative to the prefix.
function(lanewise_install_toolkit toolkit programs)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  cmake_path(ABSOLUTE_PATH toolkit BASE_DIRECTORY "${prefix}")
  cmake_path(ABSOLUTE_PATH programs BASE_DIRECTORY "${prefix}")
  lanewise_complete_toolkit("$ENV{DESTDIR}${toolkit}" "${toolkit}")
  file(RELATIVE_PATH compiler "${programs}" "${toolkit}/bin/nvcc")
  file(CREATE_LINK "${compiler}" "$ENV{DESTDIR}${programs}/lanewise-nvcc" SYMBOLIC)
endfunction()
