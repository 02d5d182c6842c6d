# Also a project of its own, for a GPU machine without LLVM's libraries or OpenGL:
#   cmake -S kernels/runner -B build-runner && cmake --build build-runner
cmake_minimum_required(VERSION 3.22)

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
  file(STRINGS ${root}/CMakeLists.txt project_line REGEX "^project\\(")
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${project_line}")
  project(cdnasim-measure VERSION ${version} LANGUAGES CXX)
  include(GNUInstallDirs)
  include(${root}/cmake/settings.cmake)
  include(${root}/cmake/layers.cmake)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(tomlplusplus REQUIRED)
  add_subdirectory(${root}/sim/support support)
  add_subdirectory(${root}/sim/launch launch)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/cdnasim)
  file(CREATE_LINK ${root}/kernels ${PROJECT_BINARY_DIR}/share/cdnasim/kernels SYMBOLIC)
endif()

option(CDNASIM_NVIDIA "Build cdnasim-measure for NVIDIA GPUs" OFF)

if(NOT CDNASIM_NVIDIA)
  # HIP's own CMake package insists on hipcc, which a host program does not need.
  find_path(HIP_INCLUDE_DIR hip/hip_ext.h HINTS $ENV{ROCM_PATH} /opt/rocm PATH_SUFFIXES include)
  if(NOT HIP_INCLUDE_DIR)
    message(WARNING "cdnasim-measure is left out: it needs the headers of ROCm or of libamdhip64-dev")
    return()
  endif()
endif()

if(NOT TARGET cdnasim_bundle AND CDNASIM_NVIDIA)
  # That build opens no bundle, and so does without zlib and zstd.
  add_library(cdnasim_bundle INTERFACE)
  set_property(TARGET cdnasim_bundle PROPERTY CDNASIM_VISIBLE_FOLDERS sim/bundle)
elseif(NOT TARGET cdnasim_bundle)
  add_subdirectory(${root}/sim/bundle bundle)
endif()

cdnasim_layer(runner USES launch bundle FOLDERS nvidia/hip . LIBRARIES ${CMAKE_DL_LIBS})
add_executable(cdnasim-measure main.cpp)
target_link_libraries(cdnasim-measure PRIVATE cdnasim_runner)

if(CDNASIM_NVIDIA)
  find_package(CUDAToolkit REQUIRED)
  target_include_directories(cdnasim_runner PUBLIC nvidia ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(cdnasim-measure PRIVATE CUDA::cuda_driver)
else()
  target_include_directories(cdnasim_runner SYSTEM PUBLIC ${HIP_INCLUDE_DIR})
  target_compile_definitions(cdnasim_runner PUBLIC __HIP_PLATFORM_AMD__)
endif()
