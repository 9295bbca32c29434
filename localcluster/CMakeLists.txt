teacup_internal(localcluster)
teacup_library(teacup INTERNALS topology state windows operators executors localcluster)
target_link_libraries(teacup_teacup PUBLIC teacup::executors teacup::streams PRIVATE Boost::headers)
teacup_use_headers(teacup_teacup CLI11::CLI11)
# On its own, and barely optimized: it runs once, and CLI11 is slow to build.
set_source_files_properties(src/launcher/command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0
                                                                     SKIP_PRECOMPILE_HEADERS ON
                                                                     COMPILE_DEFINITIONS TEACUP_VERSION="${PROJECT_VERSION}")

add_subdirectory(testkit)

teacup_optional_part(storm)
teacup_optional_part(ui)
if(NOT TARGET teacup::flux OR NOT TARGET teacup::file)
  set(teacup_command_lacks "teacup::flux and teacup::file")
endif()
teacup_optional_part(command)
