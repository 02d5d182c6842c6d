cmake_minimum_required(VERSION 3.25)
project(autotuner LANGUAGES CXX)

find_package(cdnasim 0.2 REQUIRED)

add_executable(autotuner autotuner.cpp)
target_link_libraries(autotuner PRIVATE cdnasim::cdnasim)
