teacup_library(redis INTERNALS topology state)
target_link_libraries(teacup_redis PUBLIC teacup::operators PRIVATE Boost::url PkgConfig::TEACUP_HIREDIS)
teacup_keep_linked(teacup_redis teacupRedisExtension)
