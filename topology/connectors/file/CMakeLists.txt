teacup_library(file INTERNALS topology)
target_link_libraries(teacup_file PUBLIC teacup::topology PRIVATE simdjson::simdjson)
