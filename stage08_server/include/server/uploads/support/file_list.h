// Lists a folder one page at a time. The memory used does not depend on the folder's
// size. These functions keep no state, so any thread may call them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace web {

// The order that people expect: "file2" before "file10", and "a" before "B". Two
// different names are never equal in it, so a name can mark where a page starts.
bool NaturalLess(std::string_view a, std::string_view b);

struct FileList {
  struct Entry {
    std::string name;
    uint64_t size;
  };

  std::vector<Entry> entries;
  size_t skipped = 0;  // The number of files on earlier pages.
  size_t total = 0;
  std::optional<std::string> previous;  // The first names of the neighbouring pages.
  std::optional<std::string> next;
};

// The first `page_size` files whose names are not before `from`, or the last page if
// there is no such file. It reads every name in the folder, so it blocks.
FileList ListFiles(const std::filesystem::path& folder, const std::string& from,
                   size_t page_size);

// Reads at most `count` + 1 names.
bool HasMoreFilesThan(const std::filesystem::path& folder, size_t count);

}  // namespace web
