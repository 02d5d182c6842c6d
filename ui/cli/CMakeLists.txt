find_package(CLI11 REQUIRED)
cdnasim_layer(cli USES analysis LIBRARIES CLI11::CLI11)

# Each NAME_command.cpp defines add_NAME_command.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_command.cpp)
list(TRANSFORM commands REPLACE "(.*)\\.cpp" "COMMAND(add_\\1)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}")

add_executable(cdnasim main.cpp)
target_include_directories(cdnasim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cdnasim PRIVATE cdnasim_cli)
