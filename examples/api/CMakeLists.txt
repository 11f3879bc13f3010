# Builds against an installed lanewise: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
# With -DLANEWISE_GIT=URL, it fetches and builds lanewise instead.
cmake_minimum_required(VERSION 3.25)
project(divergent-branches LANGUAGES CXX)

if(LANEWISE_GIT)
  include(FetchContent)
  FetchContent_Declare(lanewise GIT_REPOSITORY ${LANEWISE_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(lanewise)
else()
  find_package(lanewise 0.1 REQUIRED)
endif()

add_executable(divergent-branches DivergentBranches.cpp)
target_link_libraries(divergent-branches PRIVATE lanewise::lanewise)
