cmake_minimum_required(VERSION 3.25)
project(teacup VERSION 0.1.0 DESCRIPTION "Apache Storm's programming model in one C++ process" LANGUAGES CXX)

option(TEACUP_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TEACUP_TESTS "Build the tests" OFF)
option(TEACUP_BENCH "Build the benchmarks" OFF)
option(TEACUP_UNITY "Compile each library as one unit; most of a small file's time goes to its headers" ON)
option(TEACUP_WERROR "Treat warnings as errors" OFF)
set(TEACUP_BARELY_OPTIMIZED "" CACHE STRING "The libraries to compile in half the time, for a program that hardly uses them")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and scanning needs a tool of its own.

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16))
  message(FATAL_ERROR "Teacup needs g++ 12 or clang 16, or later, but this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

teacup_find_core()
find_package(nlohmann_json 3.11 REQUIRED)
teacup_find_at_least(CLI11 2.1 REQUIRED)
# 1.0.3 or later; its header has no version. Debian, its makers and others each put it in another folder.
find_path(TEACUP_CONCURRENTQUEUE_DIR concurrentqueue.h REQUIRED
          PATH_SUFFIXES concurrentqueue/moodycamel concurrentqueue moodycamel)
foreach(part IN LISTS teacup_optional_parts)
  string(TOUPPER TEACUP_${part} wanted)
  option(${wanted} "Build teacup::${part}, if its libraries are there" ON)
  if(${wanted} AND COMMAND teacup_find_${part})
    cmake_language(CALL teacup_find_${part})
  endif()
endforeach()

add_subdirectory(topology)
add_subdirectory(executors)
add_subdirectory(localcluster)

if(TEACUP_TESTS)
  enable_testing()
endif()
if(TEACUP_EXAMPLES OR TEACUP_BENCH)
  add_subdirectory(examples)
endif()
if(TEACUP_TESTS)
  add_subdirectory(tests)
endif()
if(TEACUP_BENCH)
  add_subdirectory(bench EXCLUDE_FROM_ALL)  # They are slow to compile, so they are built only by name.
endif()
include(cmake/install.cmake)
