#include "server/uploads/support/file_list.h"

#include <dirent.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <memory>
#include <set>
#include <system_error>

#include "http/support/text.h"

namespace web {

namespace fs = std::filesystem;

namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Removes the digits at the start of `text`, and returns them without leading zeros.
std::string_view TakeNumber(std::string_view& text) {
  while (text.starts_with('0')) text.remove_prefix(1);
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

// Calls `visit` with each name, until it returns false. A missing folder has no names.
// This is several times faster than fs::directory_iterator, which builds a path for each.
void ForEachName(const fs::path& folder,
                 const std::function<bool(std::string_view)>& visit) {
  const auto close = [](DIR* open) { closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder.c_str()), close);
  if (!stream && errno == ENOENT) return;
  while (stream) {
    errno = 0;  // readdir() returns null both at the end and after an error.
    const dirent* const entry = readdir(stream.get());
    if (!entry) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && !visit(name)) return;
  }
  if (errno != 0) throw std::system_error(errno, std::generic_category(), "list files");
}

struct NaturalOrder {
  bool operator()(std::string_view a, std::string_view b) const {
    return NaturalLess(a, b);
  }
};
struct ReverseOrder {
  bool operator()(std::string_view a, std::string_view b) const {
    return NaturalLess(b, a);
  }
};

// Adds `name`, but keeps only the first `count` names of the set.
template <typename Set>
void KeepFirst(Set& names, size_t count, std::string_view name) {
  if (names.size() == count && !names.key_comp()(name, *names.rbegin())) return;
  names.emplace(name);
  if (names.size() > count) names.erase(std::prev(names.end()));
}

}  // namespace

bool NaturalLess(std::string_view a, std::string_view b) {
  std::string_view rest_of_a = a;
  std::string_view rest_of_b = b;
  while (!rest_of_a.empty() && !rest_of_b.empty()) {
    if (IsDigit(rest_of_a[0]) && IsDigit(rest_of_b[0])) {
      // Compared as text, because a number in a name may be too long for any integer.
      const std::string_view x = TakeNumber(rest_of_a);
      const std::string_view y = TakeNumber(rest_of_b);
      if (x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
    } else {
      const auto x = static_cast<unsigned char>(ToLower(rest_of_a[0]));
      const auto y = static_cast<unsigned char>(ToLower(rest_of_b[0]));
      if (x != y) return x < y;
      rest_of_a.remove_prefix(1);
      rest_of_b.remove_prefix(1);
    }
  }
  if (rest_of_a.empty() != rest_of_b.empty()) return rest_of_a.empty();
  return a < b;  // They differ at most in case and in leading zeros.
}

FileList ListFiles(const fs::path& folder, const std::string& from, size_t page_size) {
  FileList list;
  std::set<std::string, ReverseOrder> previous_page;
  std::set<std::string, NaturalOrder> this_page;  // And the first name of the next page.
  ForEachName(folder, [&](std::string_view name) {
    ++list.total;
    if (NaturalLess(name, from)) {
      ++list.skipped;
      KeepFirst(previous_page, page_size, name);
    } else {
      KeepFirst(this_page, page_size + 1, name);
    }
    return true;
  });

  if (!previous_page.empty()) list.previous = *previous_page.rbegin();
  if (this_page.empty() && list.previous)
    return ListFiles(folder, *list.previous, page_size);
  if (this_page.size() > page_size) {
    list.next = this_page.extract(std::prev(this_page.end())).value();
  }
  for (const std::string& name : this_page) {
    std::error_code error;  // The file may have been deleted just now.
    const uint64_t size = fs::file_size(folder / name, error);
    if (!error) list.entries.push_back({name, size});
  }
  return list;
}

bool HasMoreFilesThan(const fs::path& folder, size_t count) {
  size_t seen = 0;
  ForEachName(folder, [&](std::string_view) { return ++seen <= count; });
  return seen > count;
}

}  // namespace web
