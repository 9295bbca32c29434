teacup_library(kafka INTERNALS topology state windows)
target_link_libraries(teacup_kafka PUBLIC teacup::operators PRIVATE PkgConfig::TEACUP_RDKAFKA Boost::headers Threads::Threads)
