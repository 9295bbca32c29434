teacup_library(testkit INTERNALS topology state windows operators executors localcluster)
target_link_libraries(teacup_testkit PUBLIC teacup::teacup PRIVATE Boost::headers)
