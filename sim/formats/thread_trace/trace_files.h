// The JSON files of a thread trace, as plain values. Each reader throws InputError with the file's name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/machine/basics.h"

namespace cdnasim::thread_trace {

/// A row of code.json: an instruction, or a kernel's name after a semicolon.
struct CodeRow {
  std::string text;
  int line = 0;
  std::string source;  ///< "path:line", or a kernel's demangled name.
  std::uint64_t code_object = 0;
  std::uint64_t address = 0;
};

/// The categories of a record that the reader tells apart.
enum class Category : std::uint8_t { Vmem = 3, Flat = 4, Lds = 5, Valu = 6, Internal = 9, ContextSwitch = 10 };

/// One executed instruction.
struct Record {
  Cycle attempt = 0;
  std::uint32_t stall = 0;
  std::uint32_t duration = 0;  ///< The stall and then the time for which issuing held the wave.
  int line = 0;
  Category category = Category::Internal;
};

struct WaveFile {
  int cu = 0, simd = 0, slot = 0;
  Cycle begin = 0;
  bool stitched = true;  ///< False if the decoder could not match every record to a line.
  std::vector<Record> records;
};

/// A wave starts on a CU of some shader engine.
struct WaveStart {
  int shader_engine = 0;
  Cycle time = 0;
  int cu = 0, simd = 0, slot = 0;
  int kernel = 0;
};

struct StartsEverywhere {
  int shader_engines = 0;  ///< Those that were recorded, even if they ran nothing.
  std::vector<WaveStart> starts;
};

std::vector<CodeRow> read_code(const std::filesystem::path& file);
WaveFile read_wave(const std::filesystem::path& file);

/// The wave files that filenames.json lists.
std::vector<std::string> read_filenames(const std::filesystem::path& file);

/// The starts in occupancy.json, in either of its forms.
StartsEverywhere read_occupancy(const std::filesystem::path& file);

/// The shader clock that realtime.json implies, or 0.
double read_clock_mhz(const std::filesystem::path& file);

/// From snapshots.json: for each source path, the name of its copy in the folder.
std::map<std::string, std::string> read_snapshots(const std::filesystem::path& file);

}  // namespace cdnasim::thread_trace
