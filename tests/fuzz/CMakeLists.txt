cdnasim_tests(cdnasim_tools cdnasim_mc ${ZSTD_LIBRARY})
target_sources(test_fuzz PRIVATE ../sim/exec/coverage/llvm_opcodes.cpp)

if(CDNASIM_SANITIZE STREQUAL "fuzz")
  add_executable(cdnasim-fuzz libfuzzer.cpp seeds.cpp targets.cpp ../sim/exec/coverage/llvm_opcodes.cpp)
  target_link_libraries(cdnasim-fuzz PRIVATE cdnasim_tools cdnasim_mc ${ZSTD_LIBRARY} -fsanitize=fuzzer)
  # Only what the targets call should steer the fuzzer.
  target_compile_options(cdnasim-fuzz PRIVATE -O0 -fno-sanitize=fuzzer-no-link)
  target_sources(cdnasim-llvm PRIVATE helper/reports.cpp)
endif()
