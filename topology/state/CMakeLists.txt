teacup_internal(state)
teacup_library(state INTERNALS topology state)
target_link_libraries(teacup_state PUBLIC teacup::topology PRIVATE Boost::headers teacup_deps::sqlite)
