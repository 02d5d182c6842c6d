file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cdnasim-accuracy ${sources} ../sim/analysis/planted.cpp ../sim/sampling/launches.cpp
  ../sim/tools/validate/round_trip.cpp)
cdnasim_compile_by_folder(cdnasim-accuracy)
target_link_libraries(cdnasim-accuracy PRIVATE cdnasim_options)
target_compile_definitions(cdnasim-accuracy PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
