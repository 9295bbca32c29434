teacup_library(sqlite INTERNALS topology)
target_link_libraries(teacup_sqlite PUBLIC teacup::topology PRIVATE teacup_deps::sqlite)
