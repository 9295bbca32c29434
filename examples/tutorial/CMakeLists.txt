cmake_minimum_required(VERSION 3.25)
project(bank CXX)

find_package(teacup REQUIRED COMPONENTS testkit ui file)
find_package(GTest REQUIRED)

add_executable(bank main.cpp)
target_link_libraries(bank PRIVATE teacup::teacup teacup::ui)

add_executable(hourly hourly.cpp)
target_link_libraries(hourly PRIVATE teacup::file teacup::ui)

add_executable(bank_test test.cpp)
target_link_libraries(bank_test PRIVATE teacup::testkit teacup::file GTest::gmock GTest::gtest_main)

add_executable(bank_bench bench.cpp)
target_link_libraries(bank_bench PRIVATE teacup::testkit)
