file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cdnasim-accuracy ${sources})
target_link_libraries(cdnasim-accuracy PRIVATE cdnasim_cli)
set_source_files_properties(noise.cpp PROPERTIES COMPILE_DEFINITIONS PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
