find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

cdnasim_layer(load USES isa bundle FOLDERS object text isolation hip . mc APART mc LIBRARIES nlohmann_json::nlohmann_json)

# The static libraries start five times as fast as the shared one. They name libraries, such as Z3, that nothing here
# calls, and that would cost start-up time too.
add_library(cdnasim_llvm INTERFACE)
target_include_directories(cdnasim_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(cdnasim_llvm INTERFACE LLVMObject)
target_link_libraries(cdnasim_load PRIVATE cdnasim_llvm)
target_link_options(cdnasim_load INTERFACE LINKER:--as-needed LINKER:--gc-sections)

# mc/ is the program cdnasim-llvm, which the loader starts. Only it and the tests of opcodes link these libraries.
add_library(cdnasim_mc INTERFACE)
target_link_libraries(cdnasim_mc INTERFACE
  cdnasim_llvm LLVMAMDGPUAsmParser LLVMAMDGPUDisassembler LLVMAMDGPUDesc LLVMAMDGPUInfo)

add_executable(cdnasim-llvm mc/assembler.cpp mc/debug_lines.cpp mc/disassembler.cpp mc/main.cpp)
target_link_libraries(cdnasim-llvm PRIVATE cdnasim_isa cdnasim_mc LLVMDebugInfoDWARF)
target_link_options(cdnasim-llvm PRIVATE LINKER:--as-needed LINKER:--gc-sections)
set_target_properties(cdnasim-llvm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/cdnasim)
cdnasim_compile_by_folder(cdnasim-llvm)
add_dependencies(cdnasim_load cdnasim-llvm)

find_program(APT_GET apt-get)
if(CDNASIM_FETCH_HIP AND APT_GET)
  set(hip ${PROJECT_BINARY_DIR}/libexec/cdnasim/hip)
  add_custom_command(OUTPUT ${hip}/source VERBATIM COMMAND ${PROJECT_SOURCE_DIR}/cmake/fetch_hip.sh ${hip}
    COMMENT "Fetching HIP's headers and device libraries")
  add_custom_target(cdnasim_hip_headers DEPENDS ${hip}/source)
  add_dependencies(cdnasim-llvm cdnasim_hip_headers)
endif()
