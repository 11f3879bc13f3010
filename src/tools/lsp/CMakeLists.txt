lanewise_layer(lsp lanewise_project)
set_source_files_properties(Server.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")
