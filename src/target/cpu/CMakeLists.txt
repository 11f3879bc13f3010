lanewise_layer(target_cpu lanewise_transform)
lanewise_embed(lanewise_target_cpu cpuLaunchDeclarations ${PROJECT_SOURCE_DIR}/src/abi/CpuLaunch.inc)
lanewise_embed(lanewise_target_cpu headerLauncher ${CMAKE_CURRENT_SOURCE_DIR}/HeaderLauncher.inc)
