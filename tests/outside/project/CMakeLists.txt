cmake_minimum_required(VERSION 3.25)
project(outside CXX)

if(TEACUP_URL)
  include(FetchContent)
  FetchContent_Declare(teacup GIT_REPOSITORY ${TEACUP_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(teacup)
else()
  find_package(teacup REQUIRED COMPONENTS testkit storm ui file sqlite kafka redis flux command)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE teacup::teacup teacup::testkit $<TARGET_NAME_IF_EXISTS:teacup::storm> $<TARGET_NAME_IF_EXISTS:teacup::ui>)
