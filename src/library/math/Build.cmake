# Compiles this folder and the functions that it needs from LIBCLC into the bitcode file OUTPUT,
# with every call inlined. TOOLS is the folder of LLVM's programs.

function(run tool)
  execute_process(COMMAND ${TOOLS}/${tool} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/*.cl)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  list(APPEND parts ${OUTPUT}.${name})
  run(clang -c -emit-llvm --target=nvptx64-unknown-unknown -nogpulib -cl-std=CL1.2 -Wall -Werror
    -ffp-contract=off -O2 -Xclang -disable-llvm-passes ${source} -o ${OUTPUT}.${name})
endforeach()
run(llvm-link ${parts} -o ${OUTPUT}.own)
run(llvm-link -S --only-needed --internalize ${OUTPUT}.own ${LIBCLC} -o ${OUTPUT}.ll)

# Constant memory is address space 4 for nvptx64, and 2 in kernel IR.
file(READ ${OUTPUT}.ll text)
string(REPLACE "addrspace(4)" "addrspace(2)" text "${text}")
string(REGEX REPLACE "\ntarget (triple|datalayout) = [^\n]*" "" text "${text}")
string(REGEX REPLACE " \"(target-features|frame-pointer)\"=\"[^\"]*\"" "" text "${text}")
string(REPLACE " noinline " " " text "${text}")
file(WRITE ${OUTPUT}.ll "${text}")
run(opt -O2 -inline-threshold=1000000 ${OUTPUT}.ll -o ${OUTPUT})
