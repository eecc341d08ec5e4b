#include "server/uploads/support/file_list.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "support/temp_dir.h"

namespace web {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Short names from a few characters, so that many of them are almost equal.
std::vector<std::string> RandomNames(size_t count) {
  const std::string_view pieces[] = {"0", "1", "9", "a", "A", "b", "-", "_", "é"};
  std::mt19937 random(1);
  std::set<std::string> names;
  while (names.size() < count) {
    std::string name;
    for (size_t n = 1 + random() % 4; n > 0; --n) name += pieces[random() % 9];
    names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> NamesIn(const FileList& list) {
  std::vector<std::string> names;
  for (const FileList::Entry& entry : list.entries) names.push_back(entry.name);
  return names;
}

TEST(NaturalOrder, ComparesNumbersByValueAndLettersWithoutCase) {
  const std::vector<std::string> names = {"2",
                                          "10",
                                          "apple",
                                          "Banana",
                                          "file.txt",
                                          "file02.txt",
                                          "file2.txt",
                                          "File3",
                                          "file10.txt",
                                          "file99999999999999999999998",
                                          "file99999999999999999999999",
                                          "v1.9",
                                          "v1.10",
                                          "é"};
  std::vector<std::string> sorted(names.rbegin(), names.rend());
  std::ranges::sort(sorted, NaturalLess);
  EXPECT_EQ(sorted, names);
}

TEST(NaturalOrder, IsATotalOrder) {
  std::vector<std::string> names = RandomNames(300);
  std::ranges::stable_sort(names, NaturalLess);
  for (size_t i = 0; i < names.size(); ++i) {
    for (size_t j = 0; j < names.size(); ++j) {
      ASSERT_EQ(NaturalLess(names[i], names[j]), i < j) << names[i] << " " << names[j];
    }
  }
}

TEST(FileLists, PagesShowEveryFileOnceAndLinkBothWays) {
  const TempDir folder;
  std::vector<std::string> names = RandomNames(60);
  for (const std::string& name : names) folder.Write(name, "");
  std::ranges::sort(names, NaturalLess);

  for (const size_t page_size : {1, 7, 30, 59, 60, 61}) {
    std::vector<std::string> seen;
    std::optional<std::string> previous;
    for (std::optional<std::string> from = ""; from;) {
      const FileList page = ListFiles(folder.path(), *from, page_size);
      ASSERT_EQ(page.entries.size(), std::min(page_size, names.size() - seen.size()));
      EXPECT_EQ(page.skipped, seen.size());
      EXPECT_EQ(page.total, names.size());
      EXPECT_EQ(page.previous, previous);
      std::ranges::copy(NamesIn(page), std::back_inserter(seen));
      previous = page.entries.at(0).name;
      from = page.next;
    }
    EXPECT_EQ(seen, names);
  }
}

TEST(FileLists, AStartAfterTheLastNameGivesTheLastPage) {
  const TempDir folder;
  for (const char* name : {"a", "b", "c"}) folder.Write(name, "");
  EXPECT_THAT(NamesIn(ListFiles(folder.path(), "z", 2)), ElementsAre("b", "c"));
}

TEST(FileLists, AMissingFolderIsEmpty) {
  const TempDir folder;
  EXPECT_THAT(ListFiles(folder.path() / "missing", "", 10).entries, IsEmpty());
  EXPECT_FALSE(HasMoreFilesThan(folder.path() / "missing", 0));
}

}  // namespace
}  // namespace web
