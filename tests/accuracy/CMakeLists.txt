file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cdnasim-accuracy ${sources})
target_link_libraries(cdnasim-accuracy PRIVATE cdnasim_cli)
