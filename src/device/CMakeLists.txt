find_package(OpenCL REQUIRED)

lanewise_layer(device lanewise_ir OpenCL::OpenCL ${CMAKE_DL_LIBS})
