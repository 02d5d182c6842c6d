if(NOT TARGET cdnasim_core OR CDNASIM_SANITIZE)
  return()
endif()

# ./dev makes this environment where it finds micromamba. Without Triton, pytest collects no test and exits with 5.
set(triton_python ${PROJECT_BINARY_DIR}/triton-env/bin/python)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(test IN LISTS tests)
  string(REPLACE "_test.py" "" topic ${test})
  set(python ${Python_EXECUTABLE})
  if(topic MATCHES "^triton" AND EXISTS ${triton_python})
    set(python ${triton_python})
  endif()
  add_test(NAME ui/python/${topic} COMMAND ${python} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${test}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/cache/python
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache TRITON_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/triton
    CDNASIM=$<TARGET_FILE:cdnasim>)
  set_tests_properties(ui/python/${topic} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
  if(topic MATCHES "^triton" AND NOT EXISTS ${triton_python})
    set_tests_properties(ui/python/${topic} PROPERTIES SKIP_RETURN_CODE 5)
  endif()
endforeach()
