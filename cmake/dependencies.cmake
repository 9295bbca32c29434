# The libraries that Teacup's targets link. The build and the installed package both look them up here.

macro(teacup_find_core)
  find_package(Threads ${ARGN})
  find_package(Boost 1.81 CONFIG ${ARGN} COMPONENTS fiber context)
  find_package(spdlog ${ARGN})
  find_package(yaml-cpp ${ARGN})
  find_package(SQLite3 ${ARGN})
endmacro()

macro(teacup_find_storm)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(TEACUP_STORM_LIBS QUIET IMPORTED_TARGET GLOBAL thrift libzip)
  endif()
endmacro()

macro(teacup_find_ui)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(TEACUP_UI_LIBS QUIET IMPORTED_TARGET GLOBAL cpp-httplib libgvc)
  endif()
endmacro()
