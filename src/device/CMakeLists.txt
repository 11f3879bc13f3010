find_package(OpenCL REQUIRED)
find_package(Vulkan REQUIRED)

lanewise_layer(device lanewise_ir lanewise_spirv OpenCL::OpenCL Vulkan::Vulkan ${CMAKE_DL_LIBS})
