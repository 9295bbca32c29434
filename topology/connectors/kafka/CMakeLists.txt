teacup_library(kafka INTERNALS topology)
target_link_libraries(teacup_kafka PUBLIC teacup::topology PRIVATE PkgConfig::TEACUP_RDKAFKA Boost::headers Threads::Threads)
