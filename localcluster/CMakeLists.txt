teacup_library(teacup)
target_link_libraries(teacup_teacup PUBLIC teacup::executors PRIVATE Boost::headers)
teacup_use_headers(teacup_teacup CLI11::CLI11)
target_include_directories(teacup_teacup SYSTEM PRIVATE ${TEACUP_CONCURRENTQUEUE_INCLUDE})
# On its own, and barely optimized: it runs once, and CLI11 is slow to build.
set_source_files_properties(src/launcher/command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

add_subdirectory(testkit)
