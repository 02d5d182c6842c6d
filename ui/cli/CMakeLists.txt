find_package(CLI11 REQUIRED)
cdnasim_layer(cli USES analysis LIBRARIES CLI11::CLI11)

add_executable(cdnasim main.cpp)
target_link_libraries(cdnasim PRIVATE cdnasim_cli)
