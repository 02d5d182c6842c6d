# Language level, warnings and output folders, for every target.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# A fused multiply-add that the host compiler invents would round differently from the GPU's two instructions.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# One set of objects serves the programs and the shared library, and still inlines as in a program.
add_compile_options(-fPIC -fno-semantic-interposition)
if(CDNASIM_WERROR)
  add_compile_options(-Werror)
endif()

# cdnasim_precompile(TARGET OWNER [header...]): OWNER compiles the common headers, and any others given, for all to use.
function(cdnasim_precompile target owner)
  if(NOT CDNASIM_PRECOMPILE)
    return()
  elseif(target STREQUAL owner)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <bitset> <cmath> <filesystem> <functional> <map>
      <memory> <numeric> <optional> <set> <span> <string> <vector> <fmt/format.h> ${ARGN})
  else()
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()

# Compiles each folder of TARGET as one file, which halves the time of a clean build and of clang-tidy. Names in
# anonymous namespaces must therefore differ within a folder.
function(cdnasim_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
