# Builds against an installed lanewise: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(divergent-branches LANGUAGES CXX)

find_package(lanewise 0.1 REQUIRED)

add_executable(divergent-branches DivergentBranches.cpp)
target_link_libraries(divergent-branches PRIVATE lanewise::lanewise)
