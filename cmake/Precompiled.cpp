// CMake needs one source file to own the precompiled header.
