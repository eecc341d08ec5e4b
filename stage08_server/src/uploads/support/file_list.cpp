#include "server/uploads/support/file_list.h"

#include <dirent.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <memory>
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

bool NaturalGreater(std::string_view a, std::string_view b) { return NaturalLess(b, a); }

// Finds the first `count` of any number of names, and holds at most twice that many.
class FirstNames {
 public:
  using Less = bool (*)(std::string_view, std::string_view);

  FirstNames(size_t count, Less less) : count_(count), less_(less) {}

  void Add(std::string_view name) {
    if (last_kept_ && !less_(name, *last_kept_)) return;
    names_.emplace_back(name);
    if (names_.size() < 2 * count_) return;
    std::ranges::nth_element(names_, names_.end() - std::ssize(names_) / 2 - 1, less_);
    names_.resize(count_);
    last_kept_ = names_.back();
  }

  std::vector<std::string> TakeSorted() {
    std::ranges::sort(names_, less_);
    names_.resize(std::min(names_.size(), count_));
    return std::move(names_);
  }

 private:
  const size_t count_;
  const Less less_;
  std::vector<std::string> names_;
  std::optional<std::string> last_kept_;
};

}  // namespace

bool NaturalLess(std::string_view a, std::string_view b) {
  // Names often start alike. Skip that part, but do not start in the middle of a number.
  size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  while (same > 0 && IsDigit(a[same - 1])) --same;
  std::string_view rest_of_a = a.substr(same);
  std::string_view rest_of_b = b.substr(same);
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
  FirstNames backwards(page_size, NaturalGreater);
  FirstNames forwards(page_size + 1, NaturalLess);  // One more: the next page's first.
  ForEachName(folder, [&](std::string_view name) {
    ++list.total;
    if (NaturalLess(name, from)) {
      ++list.skipped;
      backwards.Add(name);
    } else {
      forwards.Add(name);
    }
    return true;
  });

  if (list.skipped > 0) list.previous = backwards.TakeSorted().back();
  std::vector<std::string> names = forwards.TakeSorted();
  if (names.empty() && list.previous) return ListFiles(folder, *list.previous, page_size);
  if (names.size() > page_size) {
    list.next = names.back();
    names.pop_back();
  }
  for (const std::string& name : names) {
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
