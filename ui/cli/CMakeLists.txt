cdnasim_layer(cli USES options)

add_executable(cdnasim main.cpp)
target_link_libraries(cdnasim PRIVATE cdnasim_cli)
