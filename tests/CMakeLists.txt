find_package(GTest REQUIRED)
find_path(RAPIDCHECK_INCLUDE rapidcheck.h REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS topology/*.cpp topology/judge/*.cpp executors/*.cpp executors/judge/*.cpp localcluster/*.cpp ../examples/tests/*.cpp)
teacup_program(teacup_tests SOURCES ${sources} LIBRARIES teacup::testkit teacup_executors_internal GTest::gmock GTest::gtest_main ${RAPIDCHECK_LIBRARY} teacup_deps::sqlite)
target_include_directories(teacup_tests SYSTEM PRIVATE ${RAPIDCHECK_INCLUDE})
target_compile_options(teacup_tests PRIVATE -O0)
target_compile_definitions(teacup_tests PRIVATE TEACUP_ROOT="${teacup_SOURCE_DIR}")
gtest_discover_tests(teacup_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

file(GLOB streams CONFIGURE_DEPENDS streams/*.cpp ../examples/tests/streams/*.cpp)
teacup_program(streams_tests SOURCES ${streams} LIBRARIES teacup::testkit GTest::gmock GTest::gtest_main)
target_compile_options(streams_tests PRIVATE -O0)
target_compile_definitions(streams_tests PRIVATE TEACUP_ROOT="${teacup_SOURCE_DIR}")
gtest_discover_tests(streams_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

# The inner parts of the executors and of state, which the other tests cannot include.
file(GLOB internals CONFIGURE_DEPENDS executors/internals/*.cpp)
teacup_program(executors_tests SOURCES ${internals} LIBRARIES teacup_topology_internal teacup_state_internal teacup_executors_internal Boost::headers GTest::gtest_main)
target_include_directories(executors_tests PRIVATE ../executors/src)
target_include_directories(executors_tests SYSTEM PRIVATE ${TEACUP_CONCURRENTQUEUE_DIR})
target_compile_options(executors_tests PRIVATE -O0)
gtest_discover_tests(executors_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

if(TARGET teacup::flux AND TARGET teacup::file AND TARGET teacup::sqlite AND TARGET teacup::kafka AND TARGET teacup::redis)
  file(GLOB connectors CONFIGURE_DEPENDS connectors/*.cpp connectors/lives/*.cpp ../examples/tests/connectors/*.cpp)
  teacup_program(connector_tests SOURCES ${connectors} LIBRARIES teacup::testkit teacup::flux GTest::gmock GTest::gtest_main teacup_deps::sqlite PkgConfig::TEACUP_RDKAFKA Boost::headers)
  target_compile_options(connector_tests PRIVATE -O0)
  target_compile_definitions(connector_tests PRIVATE TEACUP_ROOT="${teacup_SOURCE_DIR}")
  gtest_discover_tests(connector_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endif()

# Compiled one by one, a test file spends most of its time on these.
foreach(tests teacup_tests streams_tests connector_tests)
  if(TARGET ${tests} AND NOT TEACUP_UNITY)
    target_precompile_headers(${tests} PRIVATE <gmock/gmock.h> <teacup/teacup.hpp>)
  endif()
endforeach()

if(TEACUP_EXAMPLES AND TARGET teacup::ui)
  # The programs that tests/programs, tests/storm and tests/browser start.
  file(GLOB subjects CONFIGURE_DEPENDS subjects/*.cpp)
  teacup_program(subject SOURCES ${subjects} LIBRARIES teacup::testkit $<TARGET_NAME_IF_EXISTS:teacup::storm> $<TARGET_NAME_IF_EXISTS:teacup::redis> teacup::ui)
  target_compile_options(subject PRIVATE -O0)
  set_source_files_properties(subjects/crash_scenarios.cpp PROPERTIES COMPILE_OPTIONS -g)
  if(TARGET teacup::storm AND TARGET yahoo AND TARGET teacup::kafka AND TARGET teacup::redis)
    teacup_program(yahoo_from_kafka SOURCES storm/yahoo_from_kafka.cpp
                   LIBRARIES teacup::storm teacup::file teacup::sqlite teacup::kafka teacup::redis Boost::headers)
    target_compile_options(yahoo_from_kafka PRIVATE -O0)
  endif()
endif()
