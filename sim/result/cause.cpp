#include "sim/result/cause.h"

namespace cdnasim {
namespace {

struct CauseWords {
  std::string_view name;
  std::string_view description;
};

constexpr std::array<CauseWords, kCauses> kCauseWords{{
    {"issue", "issuing"},
    {"start", "wave start"},
    {"fetch", "instruction fetch"},
    {"arbitration", "another wave issues"},
    {"valu_busy", "vector ALU busy"},
    {"mfma_busy", "matrix unit busy"},
    {"interlock", "pipeline interlock"},
    {"lds_queue", "LDS queue full"},
    {"memory_queue", "memory queue full"},
    {"wait_lds", "waiting for LDS"},
    {"wait_vmem", "waiting for vector memory"},
    {"wait_smem", "waiting for scalar memory"},
    {"barrier", "waiting at a barrier"},
    {"branch", "taken branch"},
    {"nop", "s_nop and s_sleep"},
    {"drain", "last stores completing"},
}};

}  // namespace

std::string_view name_of(Cause cause) { return kCauseWords[static_cast<int>(cause)].name; }
std::string_view describe(Cause cause) { return kCauseWords[static_cast<int>(cause)].description; }

}  // namespace cdnasim
