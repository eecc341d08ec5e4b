// AnyByte does what std::any_of does for text, several times as fast. It keeps no state,
// so any thread may call it.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace web {

// Whether `test` is true for some byte of `text`.
template <typename Test>
bool AnyByte(std::string_view text, Test test) {
  constexpr size_t kBlock = 16;
  if (text.size() < kBlock) return std::any_of(text.begin(), text.end(), test);

  // With a fixed length and no early exit, the compiler tests all 16 bytes at once.
  std::array<unsigned char, kBlock> found{};
  const auto test_block = [&](size_t start) {
    for (size_t i = 0; i < kBlock; ++i) found[i] |= test(text[start + i]);
  };
  const size_t last = text.size() - kBlock;  // It may overlap the block before it.
  for (size_t start = 0; start < last; start += kBlock) test_block(start);
  test_block(last);
  return found != std::array<unsigned char, kBlock>{};
}

}  // namespace web
