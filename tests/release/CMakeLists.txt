# Compiled here only so that clang-tidy knows its flags; package_test.sh builds it against an installation.
add_library(autotuner_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/autotuner/autotuner.cpp)
target_link_libraries(autotuner_example PRIVATE cdnasim::cdnasim)

if(NOT TARGET cdnasim-gui OR NOT TARGET cdnasim-measure OR CDNASIM_NVIDIA OR CDNASIM_SANITIZE)
  return()
endif()

foreach(topic interface manual package terminal)
  add_test(NAME release/${topic} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${topic}_test.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(release/${topic} PROPERTIES TIMEOUT 300
    ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;CXX=${CMAKE_CXX_COMPILER}")
endforeach()
