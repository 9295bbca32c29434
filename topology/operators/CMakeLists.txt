teacup_internal(operators)
teacup_library(operators INTERNALS topology state windows operators)
target_link_libraries(teacup_operators PUBLIC teacup::windows PRIVATE Boost::headers)
