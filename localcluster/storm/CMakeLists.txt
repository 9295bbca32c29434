teacup_library(storm INTERNALS topology state executors localcluster)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/Nimbus.cpp ${generated}/Nimbus.h ${generated}/nimbus_types.cpp ${generated}/nimbus_types.h
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND ${TEACUP_THRIFT} --gen cpp:no_skeleton -out ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/nimbus.thrift
  DEPENDS nimbus.thrift VERBATIM)
target_sources(teacup_storm PRIVATE ${generated}/Nimbus.cpp ${generated}/nimbus_types.cpp)
set_source_files_properties(${generated}/Nimbus.cpp ${generated}/nimbus_types.cpp
                            PROPERTIES COMPILE_OPTIONS "-w;-O0" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
add_custom_target(teacup_storm_idl DEPENDS ${generated}/Nimbus.h)
add_dependencies(teacup_storm teacup_storm_idl)

target_include_directories(teacup_storm SYSTEM PRIVATE ${generated})
target_link_libraries(teacup_storm PUBLIC teacup::teacup PRIVATE PkgConfig::TEACUP_STORM_LIBS Boost::headers)
target_compile_definitions(teacup_storm PRIVATE "TEACUP_THRIFT_OUTPUT=${output_of_thrift}")
teacup_keep_linked(teacup_storm teacupStormExtension)

# The bridge's Java side, if there is a JDK. Its jar becomes an array in this library.
option(TEACUP_STORM_BRIDGE "Build the binary bridge to Apache Storm, if there is a JDK" ON)
if(TEACUP_STORM_BRIDGE)
  find_package(Java 17 QUIET COMPONENTS Development)
  if(NOT Java_FOUND)
    message(STATUS "teacup::storm will not be able to submit topologies: its bridge needs a JDK of version 17 or later")
  endif()
endif()
if(TEACUP_STORM_BRIDGE AND Java_FOUND)
  file(GLOB_RECURSE bridge_sources CONFIGURE_DEPENDS java/*)
  add_custom_command(
    OUTPUT ${generated}/bridge_jar.inc
    COMMAND ${CMAKE_COMMAND} -DJAVAC=${Java_JAVAC_EXECUTABLE} -DJAR=${Java_JAR_EXECUTABLE} -DOUT=${generated}
            -DSTRICT=${TEACUP_WERROR} -P ${CMAKE_CURRENT_SOURCE_DIR}/java/build.cmake
    DEPENDS ${bridge_sources} VERBATIM)
  add_custom_target(teacup_storm_java DEPENDS ${generated}/bridge_jar.inc)
  add_dependencies(teacup_storm_idl teacup_storm_java)
  target_compile_definitions(teacup_storm PRIVATE TEACUP_HAS_BRIDGE)
endif()
