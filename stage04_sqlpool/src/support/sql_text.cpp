#include "sqlpool/support/sql_text.h"

#include <algorithm>
#include <cctype>

namespace web {

std::string QuoteName(std::string_view name) {
  // Between backticks, only a backtick is special. It is written twice.
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + '`';
}

std::vector<std::string> WordsOf(std::string_view sql) {
  std::vector<std::string> words;
  bool in_word = false;
  for (const unsigned char c : sql) {
    const bool is_letter = std::isalnum(c) != 0 || c == '_' || c >= 0x80;
    if (is_letter && !in_word) words.emplace_back();
    if (is_letter) words.back() += static_cast<char>(std::tolower(c));
    in_word = is_letter;
  }
  return words;
}

bool MayChangeSession(std::string_view sql) {
  // The list is of harmless statements, so one that it misses costs only a new
  // connection.
  constexpr std::string_view kHarmless[] = {"select",  "insert", "update", "delete",
                                            "replace", "with",   "show"};
  const size_t start = sql.find_first_not_of(" \t\r\n(");
  // If a comment comes first, the first word is not the statement's keyword.
  if (start == std::string_view::npos) return true;
  if (std::isalpha(static_cast<unsigned char>(sql[start])) == 0) return true;

  const std::vector<std::string> words = WordsOf(sql);
  if (std::ranges::count(kHarmless, words.front()) == 0) return true;
  // Even a SELECT can set a @variable or take a named lock.
  return sql.find('@') != std::string_view::npos ||
         std::ranges::count(words, "get_lock") > 0;
}

}  // namespace web
