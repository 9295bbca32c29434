teacup_library(testkit)
target_link_libraries(teacup_testkit PUBLIC teacup::teacup)
