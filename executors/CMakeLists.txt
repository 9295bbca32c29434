teacup_internal(executors)
teacup_library(executors INTERNALS topology executors)
target_link_libraries(teacup_executors PUBLIC teacup::topology Boost::fiber PRIVATE Boost::context spdlog::spdlog Threads::Threads)
target_include_directories(teacup_executors SYSTEM PRIVATE ${TEACUP_CONCURRENTQUEUE_DIR})
# An emit's loops mostly run once. Vectorized by g++, they gain a long prologue, and loads that stall on fresh stores.
target_compile_options(teacup_executors PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-vectorize>)
# A large frame then touches each of its pages in turn, so it meets the guard of a fiber's stack however large it is.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-fstack-clash-protection TEACUP_PROBES_STACKS)
if(TEACUP_PROBES_STACKS)
  target_compile_options(teacup_executors INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fstack-clash-protection>)
endif()
