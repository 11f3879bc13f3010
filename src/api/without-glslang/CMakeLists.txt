# Linked into everything that ships, except the command.
add_library(lanewise_without_glslang OBJECT WithoutGlslang.cpp)
lanewise_configure(lanewise_without_glslang)
target_link_options(lanewise_without_glslang INTERFACE LINKER:--as-needed)
