# The stand-in for the HIP runtime. It lies with cdnasim's helpers, where no linker looks by itself.
cdnasim_layer(hip USES report FOLDERS . redirect APART redirect)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unsupported_calls.txt)
file(STRINGS unsupported_calls.txt lines REGEX "^[^#]")
string(REGEX MATCHALL "[A-Za-z0-9_]+" unsupported "${lines}")
list(TRANSFORM unsupported REPLACE ".+" "CDNASIM_UNSUPPORTED(\\0)\n")
string(JOIN "" unsupported ${unsupported})
file(CONFIGURE OUTPUT unsupported_calls.inc CONTENT "${unsupported}")
target_include_directories(cdnasim_hip PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Programs ask for each function in some version of HIP. A library must have those versions, but a function that has
# none satisfies them all.
set(versions "")
foreach(major RANGE 4 8)
  foreach(minor RANGE 15)
    string(APPEND versions "hip_${major}.${minor} {};\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT versions.map CONTENT "${versions}")

# With -fgpu-default-stream=per-thread these names end in _spt. They then use the null stream, which orders more.
set(per_thread EventRecord GraphLaunch LaunchCooperativeKernel LaunchHostFunc LaunchKernel Memcpy Memcpy2D Memcpy2DAsync
  Memcpy3D Memcpy3DAsync MemcpyAsync MemcpyFromSymbol MemcpyFromSymbolAsync MemcpyToSymbol MemcpyToSymbolAsync Memset
  Memset2D Memset2DAsync Memset3D Memset3DAsync MemsetAsync StreamAddCallback StreamBeginCapture StreamEndCapture
  StreamGetCaptureInfo StreamGetCaptureInfo_v2 StreamGetFlags StreamGetPriority StreamIsCapturing StreamQuery
  StreamSynchronize StreamWaitEvent)
list(TRANSFORM per_thread REPLACE ".+" "LINKER:--defsym=hip\\0_spt=hip\\0")

add_library(cdnasim_stand_in SHARED $<TARGET_OBJECTS:cdnasim_hip>)
add_library(cdnasim_redirect MODULE redirect/main.cpp)
add_dependencies(cdnasim_stand_in cdnasim_hip cdnasim_redirect)
add_dependencies(cdnasim cdnasim_stand_in)
target_link_libraries(cdnasim_stand_in PRIVATE cdnasim_shared fmt::fmt ${CMAKE_DL_LIBS})
target_link_options(cdnasim_stand_in PRIVATE ${per_thread} LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map
  LINKER:-Bsymbolic LINKER:-z,nodelete)
target_link_options(cdnasim_redirect PRIVATE LINKER:--as-needed)

set(folder ${PROJECT_BINARY_DIR}/libexec/cdnasim/hip-runtime)
set_target_properties(cdnasim_stand_in cdnasim_redirect PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} LINKER_LANGUAGE CXX)
set_target_properties(cdnasim_stand_in PROPERTIES OUTPUT_NAME amdhip64 NO_SONAME ON)
file(MAKE_DIRECTORY ${folder})
foreach(major 5 6 7)
  file(CREATE_LINK libamdhip64.so ${folder}/libamdhip64.so.${major} SYMBOLIC)
endforeach()
