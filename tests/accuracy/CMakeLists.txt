file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cdnasim-accuracy ${sources} ../sampling/launches.cpp)
target_link_libraries(cdnasim-accuracy PRIVATE cdnasim_cli)
target_compile_definitions(cdnasim-accuracy PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
