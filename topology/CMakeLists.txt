# The model: values, config, components, groupings and the builder. It knows no operator and no guarantee.
teacup_internal(topology)
teacup_library(topology INTERNALS topology)
target_link_libraries(teacup_topology PRIVATE Boost::headers Iconv::Iconv teacup_deps::yaml hwy::hwy)
set_source_files_properties(src/values/vector_scans.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
teacup_use_headers(teacup_topology nlohmann_json::nlohmann_json)

# Each part depends only on those before it.
add_subdirectory(state)
add_subdirectory(windows)
add_subdirectory(operators)
add_subdirectory(streams)
add_subdirectory(connectors)
teacup_optional_part(flux)
