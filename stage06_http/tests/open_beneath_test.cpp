#include "http/support/files/open_beneath.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <random>
#include <thread>

#include "requests.h"
#include "site_folder.h"

namespace web {
namespace {

namespace fs = std::filesystem;

class Beneath : public testing::Test {
 protected:
  Beneath() {
    folder.Put("a/b/file", "inside");
    folder.Put("../outside/file", "secret");
  }

  // The file's bytes, or "folder", or the status.
  std::string Read(const std::string& path) const {
    UniqueFd fd;
    const int refusal = RefusalOf([&] { fd = OpenBeneath(root, path); });
    if (!fd) return std::to_string(refusal == kAccepted ? 404 : refusal);
    char bytes[16];
    const ssize_t size = read(fd.get(), bytes, sizeof bytes);
    return size < 0 ? "folder" : std::string(bytes, static_cast<size_t>(size));
  }
  std::string ReadThrough(const fs::path& link_text, const std::string& rest = "") const {
    fs::remove(root / "a/link");
    fs::create_symlink(link_text, root / "a/link");
    return Read("/a/link" + rest);
  }

  SiteFolder folder;
  const fs::path root = folder.root();
};

TEST_F(Beneath, ARelativeLinkThatStaysInsideIsFollowed) {
  for (const char* text : {"b/file", "./b//file", "../a/b/file", "b/../b/./file"}) {
    EXPECT_EQ(ReadThrough(text), "inside") << text;
  }
  EXPECT_EQ(ReadThrough("b/", "/file"), "inside");
  EXPECT_EQ(ReadThrough("..", "/a/link/a/b/file"), "inside");
  for (const char* text : {".", "..", "b/"}) EXPECT_EQ(ReadThrough(text), "folder");
}

TEST_F(Beneath, ALinkThatIsAbsoluteOrLeavesEvenForAMomentIs403) {
  EXPECT_EQ(ReadThrough(root / "a/b/file"), "403");
  EXPECT_EQ(ReadThrough("../../outside/file"), "403");
  EXPECT_EQ(ReadThrough("../../outside", "/file"), "403");
  EXPECT_EQ(ReadThrough("../../missing"), "403");
  EXPECT_EQ(ReadThrough("../../site/a/b/file"), "403");
}

TEST_F(Beneath, DotsAfterALinkGoUpFromWhereItLeads) {
  fs::create_symlink("..", root / "a/b/up");
  EXPECT_EQ(ReadThrough("b/up/../a/b/file"), "inside");
  EXPECT_EQ(ReadThrough("b/up/../../outside/file"), "403");
}

TEST_F(Beneath, ALinkToNothingIs404) {
  for (const char* text : {"missing", "missing/../b/file", "b/file/", "b/file/.."}) {
    EXPECT_EQ(ReadThrough(text), "404") << text;
  }
}

TEST_F(Beneath, RandomLinksLeadWhereTheKernelGoesOrAreRefused) {
  const char* const kNames[] = {"..", "..", ".", "a", "b", "link", "outside", "site"};
  std::mt19937 random(1);
  int found = 0;
  for (int round = 0; round < 300; ++round) {
    fs::path text = kNames[random() % std::size(kNames)];
    while (random() % 3 != 0) text /= kNames[random() % std::size(kNames)];
    const std::string result = ReadThrough(text, "/file");
    std::error_code error;
    const bool is_inside = fs::equivalent(root / "a/link/file", root / "a/b/file", error);
    const bool left_and_came_back =
        is_inside && text.string().find("site") != std::string::npos;
    ASSERT_NE(result, "secret") << text;
    ASSERT_EQ(result == "inside", is_inside && !left_and_came_back) << text;
    found += is_inside;
  }
  EXPECT_GT(found, 0);
}

TEST_F(Beneath, RenamesNeitherDisturbALookupNorLeadItOutside) {
  fs::create_symlink("../a/b/../b/file", root / "a/link");
  folder.Put("swapped/file", "inside");
  fs::create_symlink("../outside", root / "escape");
  const std::jthread renamer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      renameat2(AT_FDCWD, (root / "swapped").c_str(), AT_FDCWD, (root / "escape").c_str(),
                RENAME_EXCHANGE);
    }
  });
  for (int round = 0; round < 1000; ++round) {
    ASSERT_EQ(Read("/a/link"), "inside");
    ASSERT_NE(Read("/swapped/file"), "secret");
  }
}

}  // namespace
}  // namespace web
