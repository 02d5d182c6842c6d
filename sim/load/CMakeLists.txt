find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

cdnasim_layer(load USES isa FOLDERS object text mc hip . LIBRARIES nlohmann_json::nlohmann_json)

# The static libraries start five times as fast as the shared one. They name libraries, such as Z3, that nothing here
# calls, and that would cost start-up time too.
add_library(cdnasim_llvm INTERFACE)
target_include_directories(cdnasim_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(cdnasim_llvm INTERFACE
  LLVMAMDGPUAsmParser LLVMAMDGPUDisassembler LLVMAMDGPUDesc LLVMAMDGPUInfo LLVMObject LLVMDebugInfoDWARF)
target_link_libraries(cdnasim_load PRIVATE cdnasim_llvm ZLIB::ZLIB ${ZSTD_LIBRARY})
target_link_options(cdnasim_load INTERFACE LINKER:--as-needed LINKER:--gc-sections)
