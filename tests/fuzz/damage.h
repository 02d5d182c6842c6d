// A few changes that often leave an input readable, so that extreme values reach the code that uses them.
#pragma once

#include <algorithm>
#include <random>
#include <string>

namespace cdnasim::fuzz {

inline std::string damaged(std::string input, std::mt19937& random) {
  static constexpr const char* kExtremes[] = {"0",
                                              "1",
                                              "3",
                                              "-1",
                                              "127",
                                              "255",
                                              "1000",
                                              "65536",
                                              "2147483647",
                                              "4294967295",
                                              "4503599627370495",
                                              "9223372036854775807",
                                              "1e308",
                                              "1e-308",
                                              "nan"};
  constexpr const char* kDigits = "0123456789";
  for (unsigned changes = 1 + random() % 3; changes > 0 && !input.empty(); --changes) {
    const std::size_t at = random() % input.size();
    const std::size_t length = 1 + random() % 9;
    const std::size_t number = std::min(input.find_first_of(kDigits, at), input.size());
    switch (random() % 8) {
      case 0: input.erase(at, length); break;
      case 1: input.insert(random() % input.size(), input.substr(at, length)); break;
      case 2: input[at] = static_cast<char>(input[at] ^ 1 << random() % 8); break;
      case 3: input.insert(at, length, random() % 2 == 0 ? '\xFE' : '\xFF'); break;  // Lengthens a varint.
      case 4: input.replace(at, length, length, random() % 2 == 0 ? '\0' : '\xFF'); break;
      default:
        input.replace(number, input.find_first_not_of(kDigits, number) - number,
                      kExtremes[random() % std::size(kExtremes)]);
    }
  }
  return input;
}

}  // namespace cdnasim::fuzz
