find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)

lanewise_layer(spirv lanewise_support SPIRV-Headers::SPIRV-Headers SPIRV-Tools-static)
