// A client that has a file asks whether it is still current. It must never be told "yes"
// about a version that has been replaced.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include "http/static_files.h"
#include "http/support/files/load_static_file.h"
#include "requests.h"
#include "site_folder.h"

namespace web {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;

std::string FieldOf(const Response& response, const std::string& name) {
  const size_t start = response.fields.find(name + ": ") + name.size() + 2;
  return response.fields.substr(start, response.fields.find('\r', start) - start);
}

class Revalidation : public testing::TestWithParam<std::tuple<FileIo, size_t>> {
 protected:
  Response Get(const FieldList& fields = {}) {
    return files->Serve(MakeRequest("GET", "/a", fields));
  }
  int AskWithTagOf(const Response& old) {
    return Get({{"If-None-Match", FieldOf(old, "ETag")}}).status;
  }
  int AskWithDateOf(const Response& old) {
    return Get({{"If-Modified-Since", FieldOf(old, "Last-Modified")}}).status;
  }
  int ResumeWithTagOf(const Response& old) {
    return Get({{"Range", "bytes=1-"}, {"If-Range", FieldOf(old, "ETag")}}).status;
  }
  void Restart(const fs::path& root, WallTime (*now)() = AnHourLater) {
    files.emplace(root, StaticOptions{.io = std::get<FileIo>(GetParam()), .now = now});
  }
  // Every version has the same size, and the same time of modification long ago.
  fs::path Put(const std::string& name, char byte) {
    fs::path path = folder.Put(name, std::string(size, byte));
    fs::last_write_time(path, long_ago);
    return path;
  }
  void SetUp() override { Restart(folder.root()); }

  const size_t size = std::get<size_t>(GetParam());
  const fs::file_time_type long_ago = fs::file_time_type::clock::now() - 1000h;
  SiteFolder folder;
  const fs::path file = Put("a", '1');
  std::optional<StaticFiles> files;
};

INSTANTIATE_TEST_SUITE_P(, Revalidation,
                         testing::Combine(testing::Values(FileIo::kAuto, FileIo::kMmap),
                                          testing::Values(10, kMaxSmallFile + 1)));

TEST_P(Revalidation, AnotherServerAgreesAboutAnUnchangedFile) {
  const Response old = Get();
  Restart(folder.root());
  EXPECT_EQ(AskWithTagOf(old), 304);
  EXPECT_EQ(AskWithDateOf(old), 304);
  EXPECT_EQ(ResumeWithTagOf(old), 206);
}

TEST_P(Revalidation, ARewriteChangesTheTag) {
  const Response old = Get();
  Put("a", '2');
  EXPECT_EQ(AskWithTagOf(old), 200);
  EXPECT_EQ(ResumeWithTagOf(old), 200);
}

TEST_P(Revalidation, AnotherRootChangesTheTag) {
  const fs::path other = Put("../other/a", '2');
  const Response old = Get();
  Restart(other.parent_path());
  EXPECT_EQ(AskWithTagOf(old), 200);
  EXPECT_EQ(ResumeWithTagOf(old), 200);
}

TEST_P(Revalidation, ADateFromTheSecondOfAChangeNeverMatches) {
  static WallTime changed;
  changed = std::chrono::system_clock::from_time_t(StatOf(file).st_ctime);
  Restart(folder.root(), [] { return changed + 999ms; });
  const Response old = Get();
  Put("a", '2');
  Restart(folder.root());
  EXPECT_EQ(AskWithDateOf(old), 200);
}

TEST_P(Revalidation, ASecondWriteThroughAMappingChangesTheTag) {
  struct statfs disk {};
  Check(statfs(file.c_str(), &disk), "statfs");
  if (size > kMaxSmallFile &&
      (disk.f_type == TMPFS_MAGIC || disk.f_type == OVERLAYFS_SUPER_MAGIC)) {
    GTEST_SKIP() << "this file system cannot report such a write to a large file";
  }
  Restart(folder.root(), std::chrono::system_clock::now);  // So nothing is cached.
  const UniqueFd fd(open(file.c_str(), O_RDWR));
  void* const mapping = mmap(nullptr, size, PROT_WRITE, MAP_SHARED, fd.get(), 0);
  ASSERT_NE(mapping, MAP_FAILED);
  char& last_byte = static_cast<char*>(mapping)[size - 1];
  last_byte = '2';  // Only this first write would change the file's times by itself.
  const Response old = Get();
  Put("clock", '1');
  Put("clock", '2');  // File times have now moved on.
  last_byte = '3';
  EXPECT_TRUE(Eventually([&] { return AskWithTagOf(old) == 200; }));
  munmap(mapping, size);
}

}  // namespace
}  // namespace web
