teacup_library(topology)
target_link_libraries(teacup_topology PRIVATE Boost::headers yaml-cpp SQLite::SQLite3)
teacup_use_headers(teacup_topology nlohmann_json::nlohmann_json)
