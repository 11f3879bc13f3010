# One target a folder. docs/architecture.md says which folder may include which.
set(tops driver cli opencl plugin)
file(GLOB_RECURSE layers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM layers REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM layers CMakeLists.txt)

# The targets of the layers that the driver puts together: src/target/cpu is lanewise_target_cpu.
set(parts ${layers})
list(REMOVE_ITEM parts ${tops})
list(TRANSFORM parts REPLACE "/" "_")
list(TRANSFORM parts PREPEND lanewise_)

foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
