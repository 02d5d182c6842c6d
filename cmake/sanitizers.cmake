# CDNASIM_SANITIZE instruments every target; `./dev fuzz` and `./dev races` each keep such a build. Needs clang.
set(CDNASIM_SANITIZE "" CACHE STRING "Sanitizers: 'fuzz' (address, undefined behaviour and coverage) or 'thread'")

if(CDNASIM_SANITIZE STREQUAL "fuzz")
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  # An index past a vector's size but inside its capacity escapes the address sanitizer.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(CDNASIM_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
  include_directories(BEFORE ${PROJECT_SOURCE_DIR}/tests/races)
elseif(CDNASIM_SANITIZE)
  message(FATAL_ERROR "CDNASIM_SANITIZE is '${CDNASIM_SANITIZE}'; expected 'fuzz' or 'thread'")
else()
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer -DNDEBUG")
add_compile_definitions(CDNASIM_SANITIZED)
add_compile_options(${sanitizers})
add_link_options(${sanitizers})
