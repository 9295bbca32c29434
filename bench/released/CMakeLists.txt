# Today's benchmarks of the data path, windows, the latency and the life cycle, on the installed package of the last release.
cmake_minimum_required(VERSION 3.25)
project(released_bench CXX)

find_package(teacup REQUIRED COMPONENTS testkit)
find_package(benchmark REQUIRED)

add_executable(teacup_bench ../corpus.cpp ../latency.cpp ../lifecycle.cpp ../main.cpp ../memory.cpp ../shapes.cpp
               ../windows.cpp)
target_include_directories(teacup_bench PRIVATE ../..)
target_link_libraries(teacup_bench PRIVATE teacup::testkit benchmark::benchmark)
set_target_properties(teacup_bench PROPERTIES UNITY_BUILD ON)
