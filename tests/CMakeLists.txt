find_package(doctest QUIET)
if(NOT doctest_FOUND)
  message(WARNING "The tests are left out: they need doctest-dev")
  return()
endif()

# Tests spend their time in the libraries, so optimising their own code would only slow the build.
add_library(test_common STATIC support/main.cpp support/scratch_folder.cpp)
target_link_libraries(test_common PUBLIC cdnasim_support doctest::doctest)
target_compile_options(test_common PUBLIC -O0)
target_compile_definitions(test_common PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
cdnasim_precompile(test_common test_common <random> <doctest/doctest.h>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_library(test_trace_folder STATIC support/trace_folder.cpp)
target_link_libraries(test_trace_folder PUBLIC test_common cdnasim_load)
cdnasim_precompile(test_trace_folder test_common)

# cdnasim_tests(library...) builds the current folder as test_FOLDER, such as test_engine for sim/engine. Each
# *_test.cpp is one CTest test, such as sim/engine/issue.
function(cdnasim_tests)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_common ${ARGN})
  cdnasim_precompile(test_${name} test_common)
  cdnasim_compile_by_folder(test_${name})
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    string(REPLACE "_test.cpp" "" topic ${source})
    add_test(NAME ${folder}/${topic} COMMAND test_${name} --source-file=*/${source} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${folder}/${topic} PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "test cases: +0 "
      ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
  endforeach()
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
