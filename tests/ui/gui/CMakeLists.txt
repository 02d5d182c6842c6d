if(NOT TARGET cdnasim-gui)
  return()
endif()

find_package(X11 REQUIRED) # GLFW needs it too.
cdnasim_tests(cdnasim_gui test_trace_folder X11::X11)
set_source_files_properties(close_button.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # X11 has macros such as Status.
add_dependencies(test_gui cdnasim-gui cdnasim_stand_in)

add_executable(cdnasim-gui-bench bench/main.cpp)
target_link_libraries(cdnasim-gui-bench PRIVATE cdnasim_gui)
