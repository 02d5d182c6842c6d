file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cdnasim-bench ${sources})
target_link_libraries(cdnasim-bench PRIVATE cdnasim_analysis)
add_dependencies(cdnasim-bench cdnasim)
