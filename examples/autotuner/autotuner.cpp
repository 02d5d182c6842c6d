// Picks the row pitch of the transpose's LDS tile by simulating each candidate.
#include <iostream>
#include <map>
#include <string>

#include <cdnasim/cdnasim.h>

int main() try {
  std::map<cdnasim::Cycle, int> pitch_by_cycles;
  for (const int pitch : {32, 33, 48}) {
    const cdnasim::Job job = cdnasim::prepare({.input = cdnasim::data_folder() / "kernels/transpose.toml",
                                               .gpu = "mi300x",
                                               .defines = {"PITCH=" + std::to_string(pitch)}});
    const cdnasim::Result result = cdnasim::simulate(job);
    std::cout << "PITCH=" << pitch << ": " << result.cycles << " cycles, " << result.counters.at("SQ_LDS_BANK_CONFLICT")
              << " conflict cycles\n";
    pitch_by_cycles.emplace(result.cycles, pitch);
  }
  std::cout << "best: PITCH=" << pitch_by_cycles.begin()->second << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
