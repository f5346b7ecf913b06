cmake_minimum_required(VERSION 3.22)
project(linkhealth VERSION 0.1.0 LANGUAGES CXX)

option(LINKHEALTH_TESTS "Build the tests and simulators" OFF)
option(LINKHEALTH_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/layers.cmake)

find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(mnl REQUIRED IMPORTED_TARGET libmnl)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
find_library(SIMDJSON simdjson REQUIRED)

include_directories(SYSTEM ${Boost_INCLUDE_DIRS})

add_custom_target(products)
add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(packaging)
if(LINKHEALTH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
