# The examples and C++ tests of the last release, unchanged, against today's installed package. They open that
# release's stored files too. RELEASED is its source folder.
cmake_minimum_required(VERSION 3.25)
project(released CXX)

find_package(teacup REQUIRED COMPONENTS testkit storm ui)
find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)
enable_testing()

function(released_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${RELEASED})
  target_link_libraries(${name} PRIVATE teacup::teacup teacup::testkit)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
endfunction()

set(arguments_of_grouping_benchmark ${RELEASED}/README.md)
file(GLOB examples ${RELEASED}/examples/*.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  released_program(${name} ${source})
  add_test(NAME Example.${name} COMMAND ${name} ${arguments_of_${name}})
endforeach()
target_compile_definitions(python_word_count PRIVATE SPLITTER="${RELEASED}/examples/python/split.py")

released_program(wordcount ${RELEASED}/examples/word_count/main.cpp)
target_link_libraries(wordcount PRIVATE teacup::storm teacup::ui)
add_test(NAME Example.wordcount COMMAND wordcount --ack --top 2)
set_tests_properties(Example.wordcount PROPERTIES PASS_REGULAR_EXPRESSION "i\t3\ndog\t2\n")

# The tests read that release's files, but today's manual, for its config keys, and today's Python tools.
set(root ${PROJECT_BINARY_DIR}/root)
file(MAKE_DIRECTORY ${root}/build)
foreach(entry docs build/venv)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/../../${entry} ${root}/${entry} SYMBOLIC)
endforeach()
foreach(entry README.md examples tests)
  file(CREATE_LINK ${RELEASED}/${entry} ${root}/${entry} SYMBOLIC)
endforeach()

file(STRINGS excluded.txt excluded REGEX "^[^#]")
list(JOIN excluded ":" excluded)
file(GLOB tests ${RELEASED}/tests/topology/*.cpp ${RELEASED}/tests/executors/*.cpp
     ${RELEASED}/tests/localcluster/*.cpp ${RELEASED}/examples/tests/*.cpp)
released_program(released_tests ${tests})
target_link_libraries(released_tests PRIVATE GTest::gmock GTest::gtest_main ${RAPIDCHECK_LIBRARY} teacup_deps::sqlite)
target_compile_definitions(released_tests PRIVATE TEACUP_ROOT="${root}")
gtest_discover_tests(released_tests TEST_FILTER "-${excluded}" DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
