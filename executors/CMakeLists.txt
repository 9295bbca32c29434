teacup_internal(executors)
teacup_library(executors INTERNALS topology executors)
target_link_libraries(teacup_executors PUBLIC teacup::topology PRIVATE Boost::fiber Boost::context spdlog::spdlog Threads::Threads)
target_include_directories(teacup_executors SYSTEM PRIVATE ${TEACUP_CONCURRENTQUEUE_INCLUDE})
