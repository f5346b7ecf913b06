# A program of its own, since linking the simulator replaces open() and ioctl() for the whole process.
add_executable(register_reader_tests ${CMAKE_CURRENT_LIST_DIR}/reader_on_simulator.cpp)
target_link_libraries(register_reader_tests PRIVATE mlxsim test_support)
target_link_options(register_reader_tests PRIVATE LINKER:--no-as-needed)
target_precompile_headers(register_reader_tests REUSE_FROM test_support)
set_target_properties(register_reader_tests PROPERTIES POSITION_INDEPENDENT_CODE OFF
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME register_reader COMMAND register_reader_tests)
