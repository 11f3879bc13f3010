# cmake -DTOOLKIT=FOLDER -P MovableToolkit.cmake: takes the toolkit's own path out of its files.
include(${CMAKE_CURRENT_LIST_DIR}/CudaToolkit.cmake)

# A linker looks for a bare name beside the script that has it.
lanewise_write_libraries("${TOOLKIT}" "" libomp.so.5)
