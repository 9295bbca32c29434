teacup_library(redis INTERNALS topology)
target_link_libraries(teacup_redis PUBLIC teacup::topology PRIVATE PkgConfig::TEACUP_HIREDIS)
teacup_keep_linked(teacup_redis teacupRedisExtension)
