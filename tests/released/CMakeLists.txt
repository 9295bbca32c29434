# The examples of the last release and their tests, unchanged, against today's installed package. RELEASED is that
# release's source folder.
cmake_minimum_required(VERSION 3.25)
project(released CXX)

find_package(teacup REQUIRED COMPONENTS testkit storm ui file sqlite kafka command)
find_package(GTest REQUIRED)
include(GoogleTest)
enable_testing()

function(released_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${RELEASED})
  target_link_libraries(${name} PRIVATE teacup::teacup teacup::testkit)
endfunction()

set(examples ${RELEASED}/examples)
set(arguments_of_grouping_benchmark ${RELEASED}/README.md)
set(arguments_of_exactly_once ${PROJECT_BINARY_DIR}/orders)
file(GLOB programs ${examples}/*.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  released_program(${name} ${source})
  add_test(NAME Example.${name} COMMAND ${name} ${arguments_of_${name}})
endforeach()
target_compile_definitions(python_word_count PRIVATE SPLITTER="${examples}/python/split.py")

released_program(wordcount ${examples}/word_count/main.cpp)
target_link_libraries(wordcount PRIVATE teacup::storm teacup::ui)
add_test(NAME Example.wordcount COMMAND wordcount --ack --top 2)
set_tests_properties(Example.wordcount PROPERTIES PASS_REGULAR_EXPRESSION "i\t3\ndog\t2\n")

released_program(starter ${examples}/starter/main.cpp)
released_program(yahoo ${examples}/yahoo/main.cpp)
target_link_libraries(yahoo PRIVATE teacup::file teacup::sqlite)
released_program(own_classes ${examples}/flux/own_classes.cpp)
target_link_libraries(own_classes PRIVATE teacup::command)
add_subdirectory(${examples}/tutorial tutorial)

file(GLOB_RECURSE tests ${examples}/tests/*.cpp)
released_program(released_tests ${tests})
set_target_properties(released_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(released_tests PRIVATE teacup::kafka teacup::sqlite GTest::gmock GTest::gtest_main)
gtest_discover_tests(released_tests DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
