// Compiled HIP, kept between runs. The cache only ever saves time: whatever goes wrong with it is a miss.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace cdnasim::load {

class CompileCache {
 public:
  /// `recipe` holds everything that decides the result, apart from the contents of files.
  explicit CompileCache(std::string_view recipe);

  /// The stored object, if each file that it was compiled from is unchanged.
  std::optional<std::string> find() const;

  /// Stores nothing if one of `inputs` has changed since this object was made, as the compiler may have read either.
  void store(const std::set<std::filesystem::path>& inputs, std::string_view object) const;

 private:
  std::filesystem::path entry_;  ///< Empty if there is nowhere to keep it.
  std::filesystem::file_time_type started_;
};

}  // namespace cdnasim::load
