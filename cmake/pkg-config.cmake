# Installs teacup.pc, and teacup-<part>.pc for each other part. They hold wherever the prefix is moved.

# `own` are its libraries. What those need, `modules` of pkg-config and bare `flags`, only a static build passes on.
function(teacup_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ABOUT;KEEP" "OWN;PARTS;MODULES;FLAGS")
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH to_headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(TRANSFORM arg_OWN PREPEND -lteacup_ OUTPUT_VARIABLE libs)
  list(TRANSFORM arg_PARTS PREPEND teacup-)
  set(requires ${arg_PARTS} teacup)
  if(name STREQUAL teacup)
    set(requires "")
  endif()
  if(NOT BUILD_SHARED_LIBS)
    list(APPEND requires ${arg_MODULES})
    list(APPEND libs ${arg_FLAGS})
  endif()
  if(name STREQUAL teacup)
    list(APPEND libs -lboost_fiber -lboost_context)  # Components may use Boost.Fiber themselves.
  endif()
  if(arg_KEEP AND BUILD_SHARED_LIBS)
    list(PREPEND libs -Wl,--no-as-needed)
  elseif(arg_KEEP)
    list(PREPEND libs -Wl,--undefined=${arg_KEEP})
  endif()
  if(TEACUP_PROBES_STACKS)
    set(protection -fstack-clash-protection)
  endif()
  list(JOIN libs " " libs)
  list(JOIN requires ", " requires)
  file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[
libdir=${pcfiledir}/@to_libraries@
includedir=${pcfiledir}/@to_headers@

Name: @name@
Description: @arg_ABOUT@
Version: @PROJECT_VERSION@
Requires: @requires@
Cflags: -I${includedir} -pthread @protection@
Libs: -L${libdir} @libs@ -pthread
]])
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(NOT Iconv_IS_BUILT_IN)
  set(iconv_flags -liconv)
endif()
teacup_pkg_config(teacup ABOUT "${PROJECT_DESCRIPTION}" OWN teacup executors streams operators windows state topology
                  MODULES spdlog yaml-cpp sqlite3 absl_time libhwy FLAGS ${iconv_flags})
teacup_pkg_config(teacup-testkit ABOUT "Teacup's kit for testing topologies" OWN testkit)
if(TARGET teacup_storm)
  teacup_pkg_config(teacup-storm ABOUT "Teacup's client for Apache Storm" OWN storm KEEP teacupStormExtension
                    MODULES thrift libzip openssl)
endif()
if(TARGET teacup_ui)
  teacup_pkg_config(teacup-ui ABOUT "Teacup's dashboard" OWN ui KEEP teacupDashboardExtension
                    MODULES libgvc FLAGS -lboost_url)
endif()
if(TARGET teacup_file)
  teacup_pkg_config(teacup-file ABOUT "Teacup's file spout and sink" OWN file MODULES zlib libzstd FLAGS -lsimdjson)
endif()
if(TARGET teacup_sqlite)
  teacup_pkg_config(teacup-sqlite ABOUT "Teacup's SQLite sink" OWN sqlite MODULES sqlite3)
endif()
if(TARGET teacup_kafka)
  teacup_pkg_config(teacup-kafka ABOUT "Teacup's Kafka spout and bolt" OWN kafka MODULES rdkafka libpcre2-8)
endif()
if(TARGET teacup_redis)
  teacup_pkg_config(teacup-redis ABOUT "Teacup's state provider for Redis" OWN redis KEEP teacupRedisExtension
                    MODULES hiredis FLAGS -lboost_url)
endif()
if(TARGET teacup_flux)
  teacup_pkg_config(teacup-flux ABOUT "Teacup's loader of Flux files" OWN flux PARTS ${teacup_flux_links})
endif()
if(TARGET teacup_command)
  teacup_pkg_config(teacup-command ABOUT "The teacup command, for a program with classes of its own" OWN command
                    PARTS testkit ${teacup_command_links} MODULES benchmark)
endif()
