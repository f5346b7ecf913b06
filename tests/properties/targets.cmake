# The adapters' formats. collectd's is in a module, which cannot be linked.
target_link_libraries(unit_tests PRIVATE nagios telegraf)
target_sources(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins/collectd/translation.cpp)
