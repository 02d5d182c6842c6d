#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace cdnasim {

/// Some of a buffer's lines, by their numbers within it. It takes memory only near those that it has.
class LineSet {
 public:
  /// Adds lines, fastest if they lie near each other.
  class Cursor {
   public:
    explicit Cursor(LineSet* set) : set_(set) {}

    void add(std::uint64_t line) {
      const std::uint64_t number = line / kWordLines;
      if (number / kPageWords != page_) {
        page_ = number / kPageWords;
        words_ = &set_->word(page_ * kPageWords);
      }
      words_[number % kPageWords] |= std::uint64_t{1} << line % kWordLines;
    }

   private:
    LineSet* set_;
    std::uint64_t page_ = ~std::uint64_t{0};
    std::uint64_t* words_ = nullptr;
  };

  LineSet& operator|=(const LineSet& other) {
    other.for_each_word([&](std::uint64_t number, std::uint64_t bits) { word(number) |= bits; });
    return *this;
  }

  std::int64_t size() const {
    std::int64_t lines = 0;
    for_each_word([&](std::uint64_t, std::uint64_t bits) { lines += std::popcount(bits); });
    return lines;
  }

  /// In ascending order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_word([&](std::uint64_t number, std::uint64_t bits) {
      for (; bits != 0; bits &= bits - 1) visit(number * kWordLines + std::countr_zero(bits));
    });
  }

 private:
  static constexpr std::uint64_t kWordLines = 64, kPageWords = 512;
  using Page = std::array<std::uint64_t, kPageWords>;

  std::uint64_t& word(std::uint64_t number) {
    const std::uint64_t page = number / kPageWords;
    if (page >= pages_.size() || !pages_[page]) [[unlikely]]
      add_page(page);
    return (*pages_[page])[number % kPageWords];
  }

  [[gnu::noinline]] void add_page(std::uint64_t page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique<Page>();
  }

  template <class Visit>
  void for_each_word(const Visit& visit) const {
    for (std::uint64_t page = 0; page < pages_.size(); ++page) {
      for (std::uint64_t index = 0; pages_[page] && index < kPageWords; ++index) {
        if (const std::uint64_t bits = (*pages_[page])[index]; bits != 0) visit(page * kPageWords + index, bits);
      }
    }
  }

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace cdnasim
