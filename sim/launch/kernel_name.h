// Compilers, runtimes and profilers each spell a kernel's name their own way.
#pragma once

#include <string>
#include <string_view>

namespace cdnasim {

/// "void ns::scale<float, 4>(int)" as "ns::scale<float, 4>".
std::string without_signature(std::string_view demangled);

/// Demangled, without the return type, the parameters, spaces or a profiler's ".kd": "ns::scale<float,4>".
std::string plain_kernel_name(std::string_view name);

/// A plain name without its namespaces and template arguments: "scale".
std::string base_kernel_name(std::string_view plain);

}  // namespace cdnasim
