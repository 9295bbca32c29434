find_package(benchmark REQUIRED)
find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
teacup_program(teacup_bench SOURCES ${sources} LIBRARIES teacup::testkit benchmark::benchmark TBB::tbb)
target_include_directories(teacup_bench SYSTEM PRIVATE ${TEACUP_CONCURRENTQUEUE_INCLUDE})
if(TARGET teacup::ui)
  target_link_libraries(teacup_bench PRIVATE teacup::ui PkgConfig::TEACUP_UI_LIBS)
  target_compile_definitions(teacup_bench PRIVATE TEACUP_BENCH_UI)
endif()

if(TARGET teacup::storm)
  teacup_program(storm_splitter SOURCES storm/splitter.cpp LIBRARIES teacup::storm)
endif()

if(TEACUP_TESTS)
  add_test(NAME Benchmarks.EveryTupleArrives COMMAND teacup_bench --brief)
endif()
