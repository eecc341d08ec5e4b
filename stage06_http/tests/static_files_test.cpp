#include "http/static_files.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "requests.h"
#include "site_folder.h"

namespace web {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;

class StaticTest : public testing::Test {
 protected:
  // The bytes of a small file, or else the status.
  std::string Get(const std::string& path) {
    Response response;
    const int refusal =
        RefusalOf([&] { response = files->Serve(MakeRequest("GET", path)); });
    if (refusal != kAccepted) return std::to_string(refusal);
    if (response.status != 200) return std::to_string(response.status);
    return {response.file.memory, response.file.size};
  }

  // Whether two replies in a row share their bytes. An entry may expire in between once.
  bool IsCached(const std::string& path) {
    const Request request = MakeRequest("GET", path);
    const Response first = files->Serve(request);
    const Response second = files->Serve(request);
    return second.file.owner == first.file.owner ||
           second.file.owner == files->Serve(request).file.owner;
  }

  SiteFolder folder;
  const fs::path root = folder.root();
  std::optional<StaticFiles> files{std::in_place, root,
                                   StaticOptions{.now = AnHourLater}};
};

using Lookup = StaticTest;

TEST_F(Lookup, AMissingRootIsRefusedAtOnce) {
  EXPECT_THROW(StaticFiles(root / "missing"), std::system_error);
}

TEST_F(Lookup, ANameFallsBackToItsHtmlPageOnlyIfItIsMissing) {
  folder.Put("picture.html", "page");
  EXPECT_EQ(Get("/picture"), "page");
  folder.Put("picture", "file");
  EXPECT_EQ(Get("/picture"), "file");
}

TEST_F(Lookup, AFolderWinsOverItsHtmlPageOnlyIfItHasAnIndex) {
  folder.Put("blog/post.html", "post");
  EXPECT_EQ(Get("/blog"), "301");
  folder.Put("blog.html", "page");
  EXPECT_EQ(Get("/blog"), "page");
  EXPECT_EQ(Get("/blog/post"), "post");
  folder.Put("blog/index.html", "index");
  EXPECT_EQ(Get("/blog"), "301");
}

TEST_F(Lookup, WhatCannotBeAFileIs404) {
  folder.Put("a", "a");
  folder.Put("sub/index.html/b", "b");
  for (const std::string& path :
       {"/a/"s, "/a/b"s, "/sub/"s, "/" + std::string(300, 'x')}) {
    EXPECT_EQ(Get(path), "404") << path;
  }
}

TEST_F(Lookup, ALinkThatStaysInsideIsFollowed) {
  folder.Put("sub/a", "a");
  fs::create_symlink("sub/a", root / "link");
  EXPECT_EQ(Get("/link"), "a");
}

TEST_F(Lookup, ALoopOfLinksIs403) {
  fs::create_symlink("loop", root / "loop");
  EXPECT_EQ(Get("/loop"), "403");
}

TEST_F(Lookup, DotNamesAreHiddenExceptWellKnown) {
  for (const std::string name : {".env", "a/.git/config", ".well-known/.env"}) {
    folder.Put(name, "secret");
    EXPECT_EQ(Get("/" + name), "404") << name;
  }
  folder.Put(".well-known/security.txt", "public");
  EXPECT_EQ(Get("/.well-known/security.txt"), "public");
}

TEST_F(Lookup, AHiddenPathIsHiddenByEveryName) {
  folder.Put("data/a", "secret");
  folder.Put("server.toml", "secret");
  folder.Put("database", "public");
  fs::create_symlink("data", root / "link");
  files.emplace(root, StaticOptions{.hidden = {root / "data", root / "server.toml"}});
  for (const char* path : {"/data", "/data/a", "/link/a", "/server.toml"}) {
    EXPECT_EQ(Get(path), "404") << path;
  }
  EXPECT_EQ(Get("/database"), "public") << "only whole names are compared";
}

TEST_F(Lookup, AHiddenFolderIsHiddenHoweverTheRootIsSpelt) {
  folder.Put("data/a", "secret");
  const fs::path link = root.parent_path() / "link";
  fs::create_symlink(root, link);
  for (const fs::path& name : {root / "", root / ".", root / "data/..", link}) {
    files.emplace(name, StaticOptions{.hidden = {root / "data"}});
    EXPECT_EQ(Get("/data/a"), "404") << name;
  }
}

TEST_F(Lookup, AHiddenFolderStaysHiddenWhenTheRootBecomesALinkToIt) {
  folder.Put("../data/a", "secret");
  const fs::path data = root.parent_path() / "data";
  files.emplace(root, StaticOptions{.hidden = {data}});
  fs::remove_all(root);
  fs::create_symlink(data, root);
  EXPECT_EQ(Get("/a"), "404");
}

TEST_F(Lookup, APathThatWasNotDecodedStillCannotLeaveTheRoot) {
  folder.Put("../outside", "secret");
  folder.Put("../" + root.filename().string() + "-beside", "secret");
  folder.Put(".well-known/a", "public");
  for (const char* path : {"/../outside", "/.well-known/../../outside", "-beside"}) {
    EXPECT_EQ(Get(path), "404") << path;
  }
}

TEST_F(Lookup, AHiddenFolderNeedNotExistYet) {
  files.emplace(root, StaticOptions{.hidden = {root / "logs"}});
  folder.Put("logs/today", "secret");
  EXPECT_EQ(Get("/logs/today"), "404");
}

class Freshness : public StaticTest {
 protected:
  void SetUp() override { ASSERT_TRUE(IsCached("/a")) << "a settled file is kept"; }
  const fs::path file = folder.Put("a", "old");
};

TEST_F(Freshness, ARewriteOfTheSameSizeAndDateIsSeen) {
  const auto modified = fs::last_write_time(file);
  folder.Put("a", "new");
  fs::last_write_time(file, modified);
  EXPECT_EQ(Get("/a"), "new");
}

TEST_F(Freshness, AReplacementIsSeen) {
  fs::rename(folder.Put("b", "new"), file);
  EXPECT_EQ(Get("/a"), "new");
}

TEST_F(Freshness, ADeletionIsSeen) {
  fs::remove(file);
  EXPECT_EQ(Get("/a"), "404");
}

TEST_F(Freshness, AChangeOfPermissionsIsSeen) {
  const FileVersion before(StatOf(file));
  ASSERT_TRUE(Eventually([&] {
    return chmod(file.c_str(), 0600) == 0 && FileVersion(StatOf(file)) != before;
  }));
  EXPECT_EQ(Get("/a"), "403");
}

TEST_F(Freshness, ANewRootIsSeen) {
  fs::rename(root, root.parent_path() / "old");
  folder.Put("a", "new");
  EXPECT_EQ(Get("/a"), "new");
}

TEST_F(Freshness, AReplyThatIsUnderWayKeepsItsBytes) {
  const Response reply = files->Serve(MakeRequest("GET", "/a"));
  folder.Put("a", "new");
  EXPECT_EQ(Get("/a"), "new");
  EXPECT_EQ(std::string_view(reply.file.memory, reply.file.size), "old");
}

TEST_F(Freshness, AFileThatHasJustChangedIsNotKept) {
  static std::chrono::system_clock::time_point changed;
  changed = std::chrono::system_clock::from_time_t(StatOf(file).st_ctime);
  files.emplace(root, StaticOptions{.now = [] { return changed + 1s; }});
  EXPECT_FALSE(IsCached("/a"));
}

TEST_F(Freshness, TheMmapWayKeepsNothing) {
  files.emplace(root, StaticOptions{.io = FileIo::kMmap, .now = AnHourLater});
  EXPECT_FALSE(IsCached("/a"));
}

class Cache : public testing::Test {
 protected:
  File Load(FileAccess access) const {
    return {UniqueFd(open(path.c_str(), O_RDONLY)), StatOf(path), "a/b", access};
  }
  const File* Find(TimePoint requested_at) {
    return cache.Find(folder.root(), "/a", requested_at);
  }

  static constexpr size_t kSize = 32 * 1024;
  SiteFolder folder;
  const fs::path path = folder.Put("a", std::string(kSize, 'a'));
  const FileVersion version{StatOf(path)};
  FileCache cache;
};

TEST_F(Cache, AFileSettlesAfterTwoSeconds) {
  const WallTime changed(std::chrono::nanoseconds{version.ctime_ns});
  EXPECT_FALSE(version.HasSettled(changed + 1999ms));
  EXPECT_TRUE(version.HasSettled(changed + 2s));
}

TEST_F(Cache, AnEntryExpiresASecondAfterTheFileWasRead) {
  cache.Keep("/a", Load(FileAccess::kCopy), version, Clock::now() - 1s);
  EXPECT_EQ(Find(Clock::now()), nullptr);
}

TEST_F(Cache, OneCheckServesOnlyTheRequestsThatArrivedBeforeIt) {
  cache.Keep("/a", Load(FileAccess::kCopy), version, Clock::now() + 1h);
  const TimePoint batch = Clock::now() - 1ms;
  ASSERT_NE(Find(batch), nullptr);
  fs::remove(path);
  EXPECT_NE(Find(batch), nullptr);
  EXPECT_EQ(Find(Clock::now()), nullptr);
}

TEST_F(Cache, ItsMemoryIsBounded) {
  const File file = Load(FileAccess::kCopy);
  constexpr size_t kFit = FileCache::kMaxMemory / kSize;
  for (size_t count = 0; count < 3 * kFit; ++count) {
    cache.Keep("/" + std::to_string(count), file, version, Clock::now() + 1h);
    ASSERT_LE(cache.size(), kFit);
  }
  EXPECT_GT(cache.size(), 0u) << "a cache that has been full still works";
}

}  // namespace
}  // namespace web
