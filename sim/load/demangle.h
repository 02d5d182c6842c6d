// Symbols by LLVM's demangler, which unlike the C++ runtime's knows _Float16 and __bf16.
#pragma once

#include <string>
#include <vector>

namespace cdnasim::load {

/// "ns::gemm<128>", without parameters or return type. Code with no symbol is named after `file`.
std::string plain_name(const std::string& symbol, const std::string& file);

/// "void ns::gemm<128>(float*, int)"; a symbol that is not mangled stays as it is.
std::string signature(const std::string& symbol);

/// "float*" and "int". Empty if the symbol is not mangled.
std::vector<std::string> parameter_types(const std::string& symbol);

}  // namespace cdnasim::load
