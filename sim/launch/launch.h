// How to start a kernel: what a launch file says. The simulator and the hardware runner share it.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

enum class ElementType : std::uint8_t {
  U8,
  I8,
  U16,
  I16,
  U32,
  I32,
  U64,
  I64,
  F16,
  Bf16,
  F32,
  F64,
  F8E4M3,
  F8E5M2,
  F8E4M3Fnuz,
  F8E5M2Fnuz,
};

int size_of(ElementType type);
std::string_view name_of(ElementType type);

/// The bits of `value` in `type`, and back.
std::uint64_t encode_element(ElementType type, double value);
double decode_element(ElementType type, std::uint64_t bits);

/// An address, as a distance in bytes from the start of a named buffer or variable.
struct Pointer {
  std::string target;
  std::int64_t plus = 0;
};

struct BufferSpec {
  enum class Fill : std::uint8_t { Zero, Random, Index, Constant, File };

  ElementType type = ElementType::U8;
  std::uint64_t count = 0;
  Fill fill = Fill::Zero;
  std::uint64_t constant = 0;  ///< The bits of one element.
  std::uint64_t seed = 0;      ///< Differs between the buffers of a launch.
  std::filesystem::path file;
  std::filesystem::path save;
  std::string name;                           ///< For pointers to it. Of a variable, its name or symbol.
  std::map<std::uint64_t, Pointer> pointers;  ///< By byte offset. Each replaces eight bytes of the fill or the file.
  int line = 0;                               ///< In the launch file.

  std::uint64_t bytes() const { return count * size_of(type); }
};

struct LaunchArgument {
  std::optional<BufferSpec> buffer;     ///< Otherwise a scalar, or a pointer to another buffer.
  ElementType type = ElementType::U32;  ///< Of a scalar.
  std::uint64_t bits = 0;
  std::optional<std::uint32_t> offset;
  int line = 0;     ///< In the launch file; 0 if it came from the command line.
  Pointer pointer;  ///< With a `buffer`, it has no target and points into that.

  bool is_address() const { return buffer || !pointer.target.empty(); }
  int bytes() const { return is_address() ? 8 : size_of(type); }
};

/// In a launch file, text that starts with this stands for a value that is still to be filled in.
inline constexpr char kPlaceholderMark = '?';

using Dimensions = std::array<std::uint32_t, 3>;
using Defines = std::map<std::string, std::string>;

struct Launch {
  std::filesystem::path file;  ///< The launch file; empty if there is none.
  std::filesystem::path code;
  std::string kernel;
  std::string gpu;
  Dimensions grid{1, 1, 1};  ///< In workgroups.
  Dimensions block{64, 1, 1};
  std::uint32_t dynamic_lds = 0;
  Defines defines;
  std::vector<LaunchArgument> arguments;
  std::vector<BufferSpec> buffers;    ///< Those that only pointers reach.
  std::vector<BufferSpec> variables;  ///< What __device__ and __constant__ variables start with.

  /// For a snippet with no descriptor: initial values such as "v1" = "lane * 16", formulas of `lane` and `wave`.
  std::map<std::string, std::string> registers;
  /// For a snippet: how often its loop, or its whole text if it has no loop, runs. 0 follows its branches.
  std::uint32_t trips = 0;

  /// What `init` left for the user, and is still to be filled in.
  struct Placeholder {
    std::string key;  ///< The top-level one that it stands under.
    std::string name;
    int line = 0;
  };
  std::vector<Placeholder> placeholders;

  std::map<std::string, int> key_lines;  ///< Where each top-level key stands in `file`, for messages.
};

/// Paths in the result are resolved against the file's folder. Throws InputError.
Launch read_launch(const std::filesystem::path& file);

/// The same without check_launch, for a caller that may yet replace the placeholders or the grid.
Launch read_unchecked_launch(const std::filesystem::path& file);

/// One --arg: the inside of a launch file's entry, quotes optional: "buffer=f32,count=1024,fill=random" or "i32=7".
LaunchArgument parse_argument(std::string_view text, int position);

}  // namespace cdnasim
