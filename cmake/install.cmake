include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/teacup)
install(EXPORT teacup-core NAMESPACE teacup:: DESTINATION ${package_dir})
foreach(part IN LISTS teacup_optional_parts)
  if(TARGET teacup_${part})
    install(EXPORT teacup-${part} NAMESPACE teacup:: DESTINATION ${package_dir})
  endif()
endforeach()

get_property(teacup_flux_links GLOBAL PROPERTY teacup_flux_links)
get_property(teacup_command_links GLOBAL PROPERTY teacup_command_links)
file(CONFIGURE OUTPUT teacup-links.cmake @ONLY CONTENT [[
set(teacup_flux_links @teacup_flux_links@)
set(teacup_command_links @teacup_command_links@)
]])
write_basic_package_version_file(teacup-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/teacup-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/teacup-config-version.cmake
              ${PROJECT_BINARY_DIR}/teacup-links.cmake
        DESTINATION ${package_dir})
install(FILES topology/gdb/teacup_printers.py DESTINATION ${CMAKE_INSTALL_DATADIR}/teacup)

include(${CMAKE_CURRENT_LIST_DIR}/pkg-config.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/package.cmake)
endif()
