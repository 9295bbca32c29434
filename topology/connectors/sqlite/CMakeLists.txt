teacup_library(sqlite INTERNALS topology state)
target_link_libraries(teacup_sqlite PUBLIC teacup::operators PRIVATE teacup_deps::sqlite)
