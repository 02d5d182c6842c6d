# What find_package(cdnasim) reads.
include(${CMAKE_CURRENT_LIST_DIR}/cdnasim-shared.cmake)

# Whoever links the static libraries needs what they use, so they are a component to ask for.
if("static" IN_LIST cdnasim_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  enable_language(C) # LLVM's own package compiles C to find its dependencies.
  foreach(package fmt nlohmann_json tomlplusplus TBB simdjson ZLIB)
    find_dependency(${package})
  endforeach()
  find_dependency(LLVM 22.1 CONFIG HINTS /usr/lib/llvm-22)
  include(${CMAKE_CURRENT_LIST_DIR}/cdnasim-static.cmake)
endif()
