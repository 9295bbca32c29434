teacup_library(streams INTERNALS topology state windows)
target_link_libraries(teacup_streams PUBLIC teacup::operators PRIVATE Boost::headers)
