# The settings that every target of the project shares.
function(teacup_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${TEACUP_WERROR}>:-Werror>)
  # g++ 12 reports overlaps and bounds that cannot happen inside std::string and std::vector when it optimizes.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
  # By default g++ collects its garbage from 128 MB on, which costs a large unit a tenth of its time.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
  # From version 19, clang reports what libstdc++ 12 does inside std::stable_sort.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF UNITY_BUILD ${TEACUP_UNITY} UNITY_BUILD_BATCH_SIZE 20)
endfunction()

# teacup::<name>, from this folder's include/ and src/. No other target can include from src/. What they may use is
# in internal/: each of INTERNALS is a target made by teacup_internal().
function(teacup_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "INTERNALS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(teacup_${name} ${sources})
  add_library(teacup::${name} ALIAS teacup_${name})
  teacup_configure(teacup_${name})
  # Each further unit would compile the same headers and templates again.
  set_target_properties(teacup_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  if(NOT TEACUP_UNITY)
    # Most of a small file's time would go to these.
    target_precompile_headers(teacup_${name} PRIVATE <algorithm> <atomic> <chrono> <deque> <filesystem> <functional> <map>
                              <memory> <mutex> <optional> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map>
                              <variant> <vector> <boost/unordered/unordered_flat_map.hpp>
                              <teacup/components/context.hpp> <teacup/graph/builder.hpp>)
  endif()
  # Programs keep compiling from one release to the next, but must be compiled again.
  set_target_properties(teacup_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                                                  SOVERSION ${PROJECT_VERSION} INSTALL_RPATH "$ORIGIN")
  target_compile_options(teacup_${name} PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
  if(name IN_LIST TEACUP_BARELY_OPTIMIZED)
    target_compile_options(teacup_${name} PRIVATE -Og)
  endif()
  target_include_directories(teacup_${name} PRIVATE src
                             PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  foreach(internal IN LISTS arg_INTERNALS)
    target_link_libraries(teacup_${name} PRIVATE $<BUILD_INTERFACE:teacup_${internal}_internal>)
  endforeach()
  # The optional targets are exported apart, so that the core can be found without their libraries.
  set(export teacup-core)
  if(name IN_LIST teacup_optional_parts)
    set(export teacup-${name})
  endif()
  install(TARGETS teacup_${name} EXPORT ${export})
  install(DIRECTORY include/ TYPE INCLUDE)
endfunction()

# Adds the folder of that name, if the part is wanted and has its libraries. Its probe.cmake, if any, tries those first.
function(teacup_optional_part part)
  string(TOUPPER TEACUP_${part} wanted)
  if(${wanted} AND NOT teacup_${part}_lacks)
    include(${CMAKE_CURRENT_SOURCE_DIR}/${part}/probe.cmake OPTIONAL)
  endif()
  if(${wanted} AND teacup_${part}_lacks)
    message(STATUS "teacup::${part} is left out: it needs ${teacup_${part}_lacks}")
  elseif(${wanted})
    add_subdirectory(${part})
  endif()
endfunction()

# Links those of the given optional parts that are built, and defines TEACUP_HAS_<PART> for each.
function(teacup_link_parts name)
  foreach(part IN LISTS ARGN)
    if(TARGET teacup_${part})
      string(TOUPPER TEACUP_HAS_${part} macro)
      target_link_libraries(teacup_${name} PUBLIC teacup::${part})
      target_compile_definitions(teacup_${name} PRIVATE ${macro})
      set_property(GLOBAL APPEND PROPERTY teacup_${name}_links ${part})
    endif()
  endforeach()
endfunction()

# Installs a program, which finds shared libraries wherever the prefix is moved.
function(teacup_install_program target)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
  endif()
  install(TARGETS ${target})
endfunction()

# teacup_<name>_internal: this folder's internal/, for Teacup's own targets. It is not installed.
function(teacup_internal name)
  add_library(teacup_${name}_internal INTERFACE)
  target_include_directories(teacup_${name}_internal INTERFACE internal)
endfunction()

# For an optional target that adds to teacup::run, which refers to `symbol` only weakly.
function(teacup_keep_linked target symbol)
  target_link_options(${target} INTERFACE LINKER:$<IF:$<BOOL:${BUILD_SHARED_LIBS}>,--no-as-needed,--undefined=${symbol}>)
endfunction()

# Whether `code` compiles and links with `libraries`.
function(teacup_probe result libraries code)
  include(CheckCXXSourceCompiles)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_REQUIRED_LIBRARIES ${libraries} Threads::Threads)
  set(CMAKE_REQUIRED_QUIET ON)
  if(NOT ${result})
    unset(${result} CACHE)  # The libraries may have been mended since.
  endif()
  check_cxx_source_compiles("${code}" ${result})
endfunction()

function(teacup_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  teacup_configure(${target})
  # Compiled alone, each file of a test would spend most of its time on the same headers.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  target_include_directories(${target} PRIVATE ${teacup_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE teacup::teacup ${arg_LIBRARIES})
endfunction()

# A header-only library that the installed package does not need.
function(teacup_use_headers target library)
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()
