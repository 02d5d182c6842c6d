# What find_package(cdnasim) reads. The libraries are static, so whoever links them needs what they use.
include(CMakeFindDependencyMacro)
enable_language(C) # LLVM's own package compiles C to find its dependencies.
foreach(package fmt nlohmann_json tomlplusplus TBB simdjson ZLIB)
  find_dependency(${package})
endforeach()
find_dependency(LLVM 22.1 CONFIG HINTS /usr/lib/llvm-22)
include(${CMAKE_CURRENT_LIST_DIR}/cdnasim-targets.cmake)
