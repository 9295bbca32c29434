# The libraries that Teacup's targets link, with their lowest versions. The build and the installed package both look
# them up here. Where the name of a library's target depends on its version, teacup_deps::<name> stands for it.

# The first of the given targets that exists.
function(teacup_name_dependency name)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target} AND NOT TARGET teacup_deps::${name})
      add_library(teacup_deps::${name} INTERFACE IMPORTED)
      target_link_libraries(teacup_deps::${name} INTERFACE ${target})
    endif()
  endforeach()
endfunction()

# These packages take only the version that is asked for, or only its series, to be compatible with it.
macro(teacup_find_at_least package version)
  find_package(${package} ${ARGN})
  if(${package}_FOUND AND ${package}_VERSION VERSION_LESS ${version})
    message(FATAL_ERROR "Teacup needs ${package} ${version} or later, but found ${${package}_VERSION}")
  endif()
endmacro()

macro(teacup_find_core)
  find_package(Threads REQUIRED)
  find_package(Iconv REQUIRED)
  find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS context fiber)
  teacup_find_at_least(spdlog 1.10 REQUIRED)
  teacup_find_at_least(yaml-cpp 0.7 REQUIRED)
  find_package(SQLite3 3.37 REQUIRED)
  teacup_find_at_least(absl 20220623 CONFIG REQUIRED)
  teacup_find_at_least(hwy 1.0.3 CONFIG REQUIRED)
  teacup_name_dependency(yaml yaml-cpp::yaml-cpp yaml-cpp)
  teacup_name_dependency(sqlite SQLite3::SQLite3 SQLite::SQLite3)
endmacro()

# Each after those that it may link.
set(teacup_optional_parts storm ui file sqlite kafka redis flux command)

# Each of these leaves teacup_<part>_lacks empty, or says in it what is missing.

macro(teacup_find_module part prefix module)
  set(teacup_${part}_lacks "${module}, through pkg-config")
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${module})
    if(${prefix}_FOUND)
      set(teacup_${part}_lacks "")
    endif()
  endif()
endmacro()

# Adds Boost.URL to what the part lacks, unless it is found. Its own package is asked for, because a failed search for
# a component of Boost would leave Boost_FOUND false.
macro(teacup_find_boost_url part)
  find_package(boost_url ${Boost_VERSION} EXACT CONFIG QUIET HINTS ${Boost_DIR}/..)
  if(NOT boost_url_FOUND AND teacup_${part}_lacks)
    string(PREPEND teacup_${part}_lacks "Boost.URL and ")
  elseif(NOT boost_url_FOUND)
    set(teacup_${part}_lacks "Boost.URL")
  endif()
endmacro()

macro(teacup_find_kafka)
  teacup_find_module(kafka TEACUP_RDKAFKA rdkafka>=2.0.2)
  if(NOT teacup_kafka_lacks)
    teacup_find_module(kafka TEACUP_PCRE2 libpcre2-8>=10.30)
  endif()
endmacro()

macro(teacup_find_redis)
  teacup_find_module(redis TEACUP_HIREDIS hiredis>=0.14)
  teacup_find_boost_url(redis)
endmacro()

macro(teacup_find_file)
  teacup_find_module(file TEACUP_COMPRESSION "zlib;libzstd")
  find_package(simdjson CONFIG QUIET)
  if(teacup_file_lacks OR NOT simdjson_FOUND OR simdjson_VERSION VERSION_LESS 3.0)
    set(teacup_file_lacks "simdjson 3.0 or later, and zlib and zstd through pkg-config")
  endif()
endmacro()

macro(teacup_find_storm)
  set(teacup_storm_lacks "Thrift 0.17, libzip 1.7 and OpenSSL 3.0, or later, through pkg-config")
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(TEACUP_STORM_LIBS QUIET IMPORTED_TARGET thrift>=0.17 libzip>=1.7 openssl>=3.0)
    if(TEACUP_STORM_LIBS_FOUND)
      set(teacup_storm_lacks "")
    endif()
  endif()
endmacro()

macro(teacup_find_ui)
  teacup_find_module(ui TEACUP_GRAPHVIZ libgvc>=2.42)
  teacup_find_boost_url(ui)
endmacro()

macro(teacup_find_command)
  set(teacup_command_lacks "")
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND OR benchmark_VERSION VERSION_LESS 1.7)
    set(teacup_command_lacks "Google Benchmark 1.7 or later")
  endif()
endmacro()
