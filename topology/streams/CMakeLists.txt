teacup_library(streams INTERNALS topology)
target_link_libraries(teacup_streams PUBLIC teacup::topology PRIVATE Boost::headers)
