cdnasim_tests(cdnasim_tools cdnasim_llvm ${ZSTD_LIBRARY})
target_sources(test_fuzz PRIVATE ../sim/exec/coverage/llvm_opcodes.cpp)

if(CDNASIM_SANITIZE STREQUAL "fuzz")
  add_executable(cdnasim-fuzz libfuzzer.cpp seeds.cpp targets.cpp ../sim/exec/coverage/llvm_opcodes.cpp)
  target_link_libraries(cdnasim-fuzz PRIVATE cdnasim_tools cdnasim_llvm ${ZSTD_LIBRARY} -fsanitize=fuzzer)
  # With coverage, libfuzzer.cpp's names for the counters would hide the real ones from libFuzzer.
  target_compile_options(cdnasim-fuzz PRIVATE -O0 -fno-sanitize=fuzzer-no-link)
endif()
