# The distribution's own Python, which has its pytest. Each file is a test, so that ctest can run two at once.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB end_to_end_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_*.py)
foreach(test_file IN LISTS end_to_end_tests)
  get_filename_component(name ${test_file} NAME_WE)
  string(REPLACE "test_" "" name ${name})
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m pytest -q -p no:cacheprovider ${test_file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
                       "LINKHEALTH_BUILD=${PROJECT_BINARY_DIR};LINKHEALTH_SANITIZER_RUNTIME=${sanitizer_runtime}")
endforeach()
