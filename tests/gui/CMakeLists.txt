if(NOT TARGET cdnasim-gui)
  return()
endif()

cdnasim_tests(gui cdnasim_gui)
target_sources(test_gui PRIVATE ../replay/trace_folder.cpp)
add_dependencies(test_gui cdnasim-gui)

add_executable(cdnasim-gui-bench bench/main.cpp)
target_link_libraries(cdnasim-gui-bench PRIVATE cdnasim_gui)
