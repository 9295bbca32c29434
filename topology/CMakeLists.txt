# The model: values, config, components, groupings and the builder. It knows no operator and no guarantee.
teacup_internal(topology)
teacup_library(topology INTERNALS topology)
target_link_libraries(teacup_topology PRIVATE Boost::headers Iconv::Iconv teacup_deps::yaml)
teacup_use_headers(teacup_topology nlohmann_json::nlohmann_json)

# Each part depends only on those before it.
add_subdirectory(state)
add_subdirectory(windows)
add_subdirectory(operators)
add_subdirectory(streams)
add_subdirectory(connectors)
teacup_optional_part(flux)
