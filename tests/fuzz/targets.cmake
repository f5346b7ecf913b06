# Only the sanitize preset builds the fuzzers. In the others their sources are known to the linter all the same.
file(GLOB fuzz_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_include_directories(fuzz_targets PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC cli nagios telegraf)
set_property(SOURCE ${fuzz_sources} PROPERTY COMPILE_DEFINITIONS SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(fuzz_targets REUSE_FROM base)
if(LINKHEALTH_SANITIZER STREQUAL "address")
  add_executable(fuzz support/temporary_directory.cpp)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  add_dependencies(fuzz linkhealth)  # which makes some of the seeds
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
