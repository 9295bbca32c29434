find_package(benchmark REQUIRED)
find_package(TBB REQUIRED)

file(GLOB engines CONFIGURE_DEPENDS jobs/*.cpp)
teacup_program(job_engines SOURCES ${engines} LIBRARIES teacup::file Boost::headers TBB::tbb simdjson::simdjson)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
teacup_program(teacup_bench SOURCES ${sources} LIBRARIES teacup::testkit benchmark::benchmark TBB::tbb)
target_compile_definitions(teacup_bench PRIVATE TEACUP_WORDCOUNT="$<TARGET_FILE:wordcount>")
target_compile_definitions(teacup_bench PRIVATE TEACUP_YAHOO="$<TARGET_FILE:yahoo>" TEACUP_ROOT="${teacup_SOURCE_DIR}"
                                                TEACUP_COMMAND="$<TARGET_FILE:teacup_program>")
target_compile_definitions(teacup_bench PRIVATE TEACUP_JOB_ENGINES="$<TARGET_FILE:job_engines>"
                                                TEACUP_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(teacup_bench PRIVATE teacup::kafka PkgConfig::TEACUP_RDKAFKA simdjson::simdjson teacup_deps::sqlite)
add_dependencies(teacup_bench wordcount yahoo teacup_program job_engines)
target_include_directories(teacup_bench SYSTEM PRIVATE ${TEACUP_CONCURRENTQUEUE_DIR})
if(TARGET teacup::ui)
  target_link_libraries(teacup_bench PRIVATE teacup::ui)
  target_compile_definitions(teacup_bench PRIVATE TEACUP_BENCH_UI)
endif()

if(TARGET teacup::storm)
  teacup_program(storm_word_count SOURCES storm/word_count.cpp LIBRARIES teacup::storm $<TARGET_NAME_IF_EXISTS:teacup::redis>)
  teacup_program(storm_waiting_bolt SOURCES storm/waiting_bolt.cpp LIBRARIES teacup::storm teacup::testkit)
endif()
