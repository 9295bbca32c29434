teacup_internal(topology)

# The model: values, config, components, groupings and the graph. It knows no operator.
teacup_library(topology_core INTERNALS topology)
target_link_libraries(teacup_topology_core PRIVATE Boost::headers teacup_deps::yaml)
teacup_use_headers(teacup_topology_core nlohmann_json::nlohmann_json)

# The core with its operators.
teacup_library(topology SOURCES operators INTERNALS topology)
target_link_libraries(teacup_topology PUBLIC teacup::topology_core PRIVATE Boost::headers teacup_deps::sqlite)

add_subdirectory(streams)
add_subdirectory(connectors)
teacup_optional_part(flux)
