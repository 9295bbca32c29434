teacup_library(ui INTERNALS topology state windows localcluster)

# Each file of the page becomes a raw string in one table.
file(GLOB page CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
set(table "")
foreach(path IN LISTS page)
  cmake_path(GET path FILENAME name)
  file(READ ${path} content)
  string(APPEND table "{\"/${name}\", R\"page(${content})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/page_files.inc CONTENT "@table@" @ONLY)

# Asio and Beast are slow to optimize, and the dashboard spends little of its time in them.
set_source_files_properties(src/server/http_server.cpp src/server/one_thread.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0)

target_include_directories(teacup_ui PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(teacup_ui PUBLIC teacup::teacup PRIVATE Boost::url PkgConfig::TEACUP_GRAPHVIZ)
teacup_keep_linked(teacup_ui teacupDashboardExtension)
