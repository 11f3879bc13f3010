lanewise_layer(check lanewise_source_model lanewise_spirv_format lanewise_witness lanewise_abi)
set_source_files_properties(Sarif.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")
