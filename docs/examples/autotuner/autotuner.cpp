// Picks the row pitch of the transpose's LDS tile by simulating each candidate.
#include <iostream>
#include <optional>
#include <string>

#include <cdnasim/cdnasim.h>

int main() try {
  std::optional<cdnasim::Result> best;
  int best_pitch = 0;
  for (const int pitch : {32, 33, 48}) {
    const cdnasim::Job job = cdnasim::prepare({.input = cdnasim::data_folder() / "kernels/transpose.toml",
                                               .gpu = "mi300x",
                                               .defines = {"PITCH=" + std::to_string(pitch)}});
    const cdnasim::Result result = cdnasim::simulate(job);
    std::cout << "PITCH=" << pitch << ": " << result.time_us << " us, " << result.cycles << " cycles at "
              << result.clock_mhz << " MHz, " << result.counters.at("SQ_LDS_BANK_CONFLICT") << " conflict cycles\n";
    // A larger tile has to win by more than the noise.
    if (!best || cdnasim::time_change(*best, result).verdict == cdnasim::TimeVerdict::Faster) {
      best = result;
      best_pitch = pitch;
    }
  }
  std::cout << "best: PITCH=" << best_pitch << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
