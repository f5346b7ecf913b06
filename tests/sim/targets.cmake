# Preloaded into other people's programs too, so it links nothing of ours and brings its own C++ runtime.
file(GLOB mlxsim_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/mlxsim/*.cpp)
add_library(mlxsim SHARED ${mlxsim_sources})
target_compile_options(mlxsim PRIVATE -U_FORTIFY_SOURCE -Wno-ignored-attributes -fno-sanitize=all)
target_link_options(mlxsim PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL -fno-sanitize=all)
target_link_libraries(mlxsim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(mlxsim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests VISIBILITY_INLINES_HIDDEN ON)
