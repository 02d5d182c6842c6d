find_package(doctest REQUIRED)

# Tests spend their time in the libraries, so optimising their own code would only slow the build.
add_library(test_support STATIC support/main.cpp support/scratch_folder.cpp)
target_link_libraries(test_support PUBLIC cdnasim_support doctest::doctest)
target_compile_options(test_support PUBLIC -O0)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
cdnasim_precompile(test_support test_support <random> <doctest/doctest.h>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# cdnasim_tests(NAME library...) builds the current folder as test_NAME; each *_test.cpp is one CTest test.
function(cdnasim_tests name)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
  cdnasim_precompile(test_${name} test_support)
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    string(REPLACE "_test.cpp" "" topic ${source})
    add_test(NAME ${name}/${topic} COMMAND test_${name} --source-file=*/${source} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}/${topic} PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "test cases: +0 "
      ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
  endforeach()
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
