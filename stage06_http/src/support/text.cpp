#include "http/support/text.h"

#include <charconv>

namespace web {

std::string_view TakeUntil(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

bool HasControl(std::string_view text) {
  const auto is_control = [](unsigned char c) {
    return (c < 0x20 && c != '\t') || c == 0x7f;
  };
  constexpr size_t kBlock = 16;
  if (text.size() < kBlock) return std::any_of(text.begin(), text.end(), is_control);

  // Every byte of every head comes through here. With a fixed length and no early exit,
  // the compiler tests all 16 bytes of a block at once.
  std::array<unsigned char, kBlock> found{};
  const auto test_block = [&](size_t start) {
    for (size_t i = 0; i < kBlock; ++i) found[i] |= is_control(text[start + i]);
  };
  const size_t last = text.size() - kBlock;  // It may overlap the block before it.
  for (size_t start = 0; start < last; start += kBlock) test_block(start);
  test_block(last);
  return found != std::array<unsigned char, kBlock>{};
}

bool ListHas(std::string_view list, std::string_view token) {
  while (!list.empty()) {
    if (EqualsIgnoringCase(Trim(TakeUntil(list, ',')), token)) return true;
  }
  return false;
}

std::optional<uint64_t> ParseNumber(std::string_view text, int base) {
  uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  return error == std::errc::result_out_of_range ? UINT64_MAX : number;
}

std::string EscapeHtml(std::string_view text) {
  std::string html;
  for (const char c : text) {
    switch (c) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      case '\'': html += "&#39;"; break;
      default: html += c;
    }
  }
  return html;
}

}  // namespace web
