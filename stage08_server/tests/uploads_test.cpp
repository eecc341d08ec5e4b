#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <csignal>
#include <set>

#include "../../stage06_http/tests/requests.h"
#include "server/uploads/pending_file.h"
#include "server/uploads/support/disk.h"
#include "server/uploads/upload_store.h"
#include "support/bytes.h"
#include "support/temp_dir.h"

namespace web {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;
using testing::ElementsAre;
using testing::IsEmpty;

class FolderTest : public testing::Test {
 protected:
  // Every file below the folder.
  std::vector<std::string> Files() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) names.push_back(fs::relative(entry, folder.path()));
    }
    std::ranges::sort(names);
    return names;
  }

  TempDir folder;
};

using PendingFiles = FolderTest;

TEST_F(PendingFiles, ReplaceTheOldFileOnlyAtCommit) {
  const fs::path destination = folder.Write("a", "old");
  PendingFile file(folder.path());
  file.Write("new ");
  file.Write(RandomBytes(100'000));
  EXPECT_EQ(folder.Read("a"), "old");
  file.Commit(destination);
  EXPECT_TRUE(folder.Read("a") == "new " + RandomBytes(100'000));
  EXPECT_THAT(Files(), ElementsAre("a"));
}

TEST_F(PendingFiles, VanishWithoutACommit) {
  PendingFile(folder.path()).Write("half");
  EXPECT_THAT(Files(), IsEmpty());
}

TEST_F(PendingFiles, VanishAfterAFailedCommit) {
  EXPECT_THROW(PendingFile(folder.path()).Commit(folder.path() / "missing/a"),
               std::system_error);
  EXPECT_THAT(Files(), IsEmpty());
}

TEST_F(PendingFiles, OnlyOurOwnOldLeftoversAreRemoved) {
  const std::string recent = std::string(32, 'a') + ".pending";
  folder.Write(recent, "");
  for (const std::string& old : {std::string(32, 'b') + ".pending", "notes.pending"s}) {
    fs::last_write_time(folder.Write(old, ""), fs::file_time_type::clock::now() - 25h);
  }
  RemoveOldPendingFiles(folder.path());
  EXPECT_THAT(Files(), ElementsAre(recent, "notes.pending"));
}

class StoreTest : public FolderTest {
 protected:
  StoreTest() { fs::create_directory(store.folder()); }

  int Put(const User& user, const std::string& name, std::string_view bytes) {
    const std::unique_ptr<BodySink> sink = store.Create(user, name);
    sink->Write(bytes);
    return sink->Finish().status;
  }

  const UploadStore store{folder.path() / "uploads"};
  const User alice{"Alice", "1a"};
  const User bob{"Bob", "2b"};
};

using UploadNames = StoreTest;

TEST_F(UploadNames, AFileLiesUnderItsOwnNameInTheUsersFolder) {
  for (const std::string& name : {"a.txt"s, "A b.TXT"s, "简历😀"s, ".profile"s, "a..b"s,
                                  "..."s, "a\\b"s, "%2e%2e"s, "<'\">"s}) {
    EXPECT_EQ(Put(alice, name, name), 201) << name;
    EXPECT_EQ(folder.Read("uploads/1a/" + name), name);
  }
}

TEST_F(UploadNames, ANameHasAtMost255Bytes) {
  EXPECT_EQ(Put(alice, std::string(255, 'a'), ""), 201);
  EXPECT_EQ(RefusalOf([&] { Put(alice, std::string(254, 'a') + "é", ""); }), 422);
}

TEST_F(UploadNames, ANameThatCouldLeadElsewhereIs422ForEveryUse) {
  const std::string absolute = folder.Write("uploads/2b/a", "Bob's");
  for (const std::string& name :
       {""s, "."s, ".."s, "../2b/a"s, "a/b"s, "a/"s, "/a"s, absolute, "a\0b"s}) {
    EXPECT_EQ(RefusalOf([&] { store.Create(alice, name); }), 422) << name;
    EXPECT_EQ(RefusalOf([&] { store.Open(alice, name); }), 422) << name;
    EXPECT_EQ(RefusalOf([&] { store.Remove(alice, name); }), 422) << name;
  }
}

TEST_F(UploadNames, AnUnprintableNameIs422) {
  for (const char* name : {"a\r\nb", "\xff", "a\u202etxt\u202c.exe"}) {
    EXPECT_EQ(RefusalOf([&] { store.Create(alice, name); }), 422) << name;
  }
}

using Uploads = StoreTest;

TEST_F(Uploads, ANewFileIs201AndAReplacedOne204) {
  EXPECT_EQ(Put(alice, "a", "longer"), 201);
  EXPECT_EQ(Put(alice, "a", "new"), 204);
  EXPECT_THAT(Files(), ElementsAre("uploads/1a/a"));
  EXPECT_EQ(folder.Read("uploads/1a/a"), "new");
}

TEST_F(Uploads, AnUnfinishedOneCannotBeSeen) {
  const std::unique_ptr<BodySink> sink = store.Create(alice, "a");
  sink->Write("half");
  EXPECT_FALSE(store.Open(alice, "a"));
}

TEST_F(Uploads, NobodyReachesAnotherUsers) {
  Put(alice, "a", "mine");
  EXPECT_FALSE(store.Open(bob, "a"));
  EXPECT_FALSE(store.Remove(bob, "a"));
  EXPECT_TRUE(store.Open(alice, "a"));
}

TEST_F(Uploads, ARemovedOneIsGone) {
  Put(alice, "a", "mine");
  EXPECT_TRUE(store.Remove(alice, "a"));
  EXPECT_THAT(Files(), IsEmpty());
}

TEST_F(Uploads, TheLastCheckOfAPutAndOfADeleteHoldsTheFoldersLock) {
  Put(alice, "a", "old");
  int locked_checks = 0;
  const auto count_if_locked = [&] {
    const UniqueFd other = OpenFolder(store.folder() / alice.folder);
    if (flock(other.get(), LOCK_EX | LOCK_NB) != 0) ++locked_checks;
  };
  store.Create(alice, "a", count_if_locked)->Finish();
  EXPECT_EQ(locked_checks, 1);
  EXPECT_TRUE(store.Remove(alice, "a", count_if_locked));
  EXPECT_EQ(locked_checks, 2);
}

TEST_F(Uploads, ALastCheckThatThrowsKeepsTheFile) {
  Put(alice, "a", "old");
  const auto refuse = [] { throw HttpError(412, "changed"); };
  EXPECT_EQ(RefusalOf([&] { store.Create(alice, "a", refuse)->Finish(); }), 412);
  EXPECT_EQ(RefusalOf([&] { store.Remove(alice, "a", refuse); }), 412);
  EXPECT_EQ(folder.Read("uploads/1a/a"), "old");
}

TEST_F(Uploads, WhereverDescriptorsRunOutAFailureMeansThatNothingChanged) {
  Put(alice, "a", "0");
  rlimit usual{};
  Check(getrlimit(RLIMIT_NOFILE, &usual), "getrlimit");
  const auto lowest_free = static_cast<rlim_t>(OpenFolder(folder.path()).get());
  std::set<bool> outcomes;
  for (rlim_t spare = 0; spare < 8; ++spare) {
    const std::string before = folder.Read("uploads/1a/a");
    const std::string after = "with " + std::to_string(spare);
    const rlimit tight{lowest_free + spare, usual.rlim_max};
    bool stored = true;
    Check(setrlimit(RLIMIT_NOFILE, &tight), "setrlimit");
    try {
      Put(alice, "a", after);
    } catch (...) {
      stored = false;
    }
    Check(setrlimit(RLIMIT_NOFILE, &usual), "setrlimit");
    EXPECT_EQ(folder.Read("uploads/1a/a"), stored ? after : before);
    EXPECT_THAT(Files(), ElementsAre("uploads/1a/a"));
    outcomes.insert(stored);
  }
  EXPECT_THAT(outcomes, ElementsAre(false, true));
}

TEST_F(Uploads, WithNoRoomItIs507AndTheOldFileStays) {
  Put(alice, "a", "old");
  // A limit on the size of our files stands in for a full disk.
  rlimit usual{};
  Check(getrlimit(RLIMIT_FSIZE, &usual), "getrlimit");
  const rlimit tight{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  Check(setrlimit(RLIMIT_FSIZE, &tight), "setrlimit");
  const int refusal = RefusalOf([&] { Put(alice, "a", RandomBytes(2000)); });
  Check(setrlimit(RLIMIT_FSIZE, &usual), "setrlimit");
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(refusal, 507);
  EXPECT_THAT(Files(), ElementsAre("uploads/1a/a"));
  EXPECT_EQ(folder.Read("uploads/1a/a"), "old");
}

}  // namespace
}  // namespace web
