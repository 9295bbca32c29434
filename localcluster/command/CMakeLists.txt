teacup_library(command INTERNALS topology state localcluster)
target_link_libraries(teacup_command PUBLIC teacup::testkit PRIVATE benchmark::benchmark)
teacup_link_parts(command flux storm ui)
teacup_use_headers(teacup_command CLI11::CLI11)
target_compile_definitions(teacup_command PRIVATE TEACUP_VERSION="${PROJECT_VERSION}")
# What takes time runs in other targets, and CLI11 is slow to optimize.
target_compile_options(teacup_command PRIVATE -O0)

teacup_program(teacup_program SOURCES main.cpp LIBRARIES teacup::command)
set_target_properties(teacup_program PROPERTIES OUTPUT_NAME teacup)
teacup_install_program(teacup_program)
