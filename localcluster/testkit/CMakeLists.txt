teacup_library(testkit INTERNALS topology executors)
target_link_libraries(teacup_testkit PUBLIC teacup::teacup)
