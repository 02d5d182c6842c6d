# Profile-guided optimisation of the layers that a run spends its time in. branch_profile.txt holds how often their hot
# branches were taken, and `./dev tune` records it again. A function that has changed since is compiled without it, as
# is everything under another compiler.
option(CDNASIM_RECORD_BRANCHES "Count branches for `./dev tune`, instead of using the counts" OFF)

if(CDNASIM_SANITIZE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^22")
  return()
endif()

# The profile names a file's own functions after the file, and must not depend on the folder of the build.
set(options "SHELL:-mllvm -static-func-full-module-prefix=false")
if(CDNASIM_RECORD_BRANCHES)
  list(APPEND options -fprofile-generate "SHELL:-mllvm -vp-counters-per-site=8")
  target_link_options(cdnasim_model INTERFACE -fprofile-generate)
else()
  find_program(LLVM_PROFDATA NAMES llvm-profdata-22 llvm-profdata HINTS /usr/lib/llvm-22/bin)
  if(NOT LLVM_PROFDATA)
    return()
  endif()
  set(counts ${CMAKE_CURRENT_LIST_DIR}/branch_profile.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${counts})
  file(SHA1 ${counts} version)
  set(profile ${PROJECT_BINARY_DIR}/branches-${version}.profdata)
  if(NOT EXISTS ${profile})
    execute_process(COMMAND ${LLVM_PROFDATA} merge --output=${profile} ${counts} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  # What the training runs seldom did may be all that a user's kernel does, so nothing is optimised for size.
  list(APPEND options -fprofile-use=${profile} -Wno-backend-plugin -Wno-profile-instr-unprofiled "SHELL:-mllvm -pgso=false")
endif()

foreach(layer model result exec engine sampling)
  target_compile_options(cdnasim_${layer} PRIVATE ${options})
endforeach()
