teacup_internal(executors)
teacup_library(executors INTERNALS topology executors)
target_link_libraries(teacup_executors PUBLIC teacup::topology PRIVATE Boost::fiber Boost::context spdlog::spdlog Threads::Threads)
target_include_directories(teacup_executors SYSTEM PRIVATE ${TEACUP_CONCURRENTQUEUE_INCLUDE})
# An emit's loops mostly run once. Vectorized by g++, they gain a long prologue, and loads that stall on fresh stores.
target_compile_options(teacup_executors PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-vectorize>)
