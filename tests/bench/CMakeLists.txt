# Each NAME_bench.cpp defines run_NAME_bench.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_executable(cdnasim-bench ${sources})
target_include_directories(cdnasim-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cdnasim-bench PRIVATE cdnasim_analysis)
add_dependencies(cdnasim-bench cdnasim)

list(FILTER sources INCLUDE REGEX "_bench\\.cpp$")
list(TRANSFORM sources REPLACE "(.*)_bench\\.cpp" "BENCHMARK(\\1)\n")
list(JOIN sources "" benchmarks)
file(CONFIGURE OUTPUT benchmarks.inc CONTENT "${benchmarks}")
