teacup_library(testkit INTERNALS topology state windows operators executors)
target_link_libraries(teacup_testkit PUBLIC teacup::teacup)
