teacup_library(storm INTERNALS topology executors localcluster)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/Nimbus.cpp ${generated}/Nimbus.h ${generated}/nimbus_types.cpp ${generated}/nimbus_types.h
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND ${TEACUP_THRIFT} --gen cpp:no_skeleton -out ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/nimbus.thrift
  DEPENDS nimbus.thrift VERBATIM)
target_sources(teacup_storm PRIVATE ${generated}/Nimbus.cpp ${generated}/nimbus_types.cpp)
set_source_files_properties(${generated}/Nimbus.cpp ${generated}/nimbus_types.cpp
                            PROPERTIES COMPILE_OPTIONS "-w;-O0" SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_target(teacup_storm_idl DEPENDS ${generated}/Nimbus.h)
add_dependencies(teacup_storm teacup_storm_idl)

target_include_directories(teacup_storm SYSTEM PRIVATE ${generated})
target_link_libraries(teacup_storm PUBLIC teacup::teacup PRIVATE PkgConfig::TEACUP_STORM_LIBS Boost::headers)
target_compile_definitions(teacup_storm PRIVATE "TEACUP_THRIFT_OUTPUT=${output_of_thrift}")
teacup_keep_linked(teacup_storm teacupStormExtension)
