#include "server/config.h"

#include <gmock/gmock.h>

#include "support/temp_dir.h"

namespace web {
namespace {

using namespace std::literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ConfigTest : public testing::Test {
 protected:
  ConfigTest() {
    setenv("XDG_DATA_HOME", folder.path().c_str(), 1);
    unsetenv("WEBSERVER_DB_PASSWORD");
  }

  static Config Read(std::vector<const char*> flags) {
    flags.insert(flags.begin(), "webserver");
    return ReadConfig(static_cast<int>(flags.size()), flags.data()).value();
  }
  Config ReadFile(std::string_view text, std::vector<const char*> flags = {}) const {
    const std::string file = folder.Write("server.toml", text);
    flags.insert(flags.end(), {"--config", file.c_str()});
    return Read(flags);
  }
  static std::string ErrorOf(const std::function<void()>& call) {
    try {
      call();
      return "accepted";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  TempDir folder;
};

using Flags = ConfigTest;

TEST_F(Flags, TheDefaultsAreTheDocumentedOnes) {
  const Config config = Read({});
  EXPECT_EQ(config.host, "127.0.0.1");
  EXPECT_EQ(config.port, 8080);
  EXPECT_EQ(config.timeouts.idle, 60s);
  EXPECT_EQ(config.timeouts.header, 10s);
  EXPECT_EQ(config.max_upload, 1u << 30);
  EXPECT_EQ(config.data_dir, folder.path() / "webserver");
  EXPECT_TRUE(config.private_db);
}

TEST_F(Flags, LogsAndUploadsFollowTheDataFolder) {
  const Config config = Read({"--data-dir", "/data"});
  EXPECT_EQ(config.log_dir, "/data/logs");
  EXPECT_EQ(config.upload_dir, "/data/uploads");
}

TEST_F(Flags, EachChoiceNamesItsOwnValue) {
  EXPECT_EQ(Read({"--model", "pool"}).tcp.model, Model::kPool);
  EXPECT_EQ(Read({"--model=proactor"}).tcp.model, Model::kProactor);
  EXPECT_EQ(Read({"--conn-trigger", "ET"}).tcp.connection_trigger, Trigger::kEdge);
  EXPECT_EQ(Read({"--listen-trigger", "et"}).tcp.listen_trigger, Trigger::kEdge);
  EXPECT_EQ(Read({"--file-io", "mmap"}).file_io, FileIo::kMmap);
  EXPECT_EQ(Read({"--log-level", "warn"}).log_level, LogLevel::kWarn);
}

TEST_F(Flags, SecondsMayHaveAFraction) {
  EXPECT_EQ(Read({"--idle-timeout", "0.5"}).timeouts.idle, 500ms);
}

TEST_F(Flags, ANumberIsDecimalEvenWithAZeroInFront) {
  EXPECT_EQ(Read({"--port", "08080"}).port, 8080);
  EXPECT_EQ(Read({"--threads", "010"}).tcp.threads, 10u);
}

TEST_F(Flags, ASwitchMayBeGivenAValue) {
  EXPECT_TRUE(Read({"--no-db"}).no_db);
  EXPECT_TRUE(Read({"--no-db=true"}).no_db);
  EXPECT_FALSE(Read({"--no-db", "--no-db=false"}).no_db);
  EXPECT_FALSE(ReadFile("no-db = true", {"--no-db=false"}).no_db);
}

TEST_F(Flags, TheLastOfTwoWins) { EXPECT_EQ(Read({"--port=1", "--port=2"}).port, 2); }

TEST_F(Flags, NamingADatabaseTurnsThePrivateOneOff) {
  EXPECT_FALSE(Read({"--db-host", "127.0.0.1"}).private_db);
  EXPECT_TRUE(Read({"--db-pool", "2"}).private_db);
}

TEST_F(Flags, ABadValueIsNamedWithItsFlag) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"--port", "65536"},
      {"--port", "80x"},
      {"--port", "-1"},
      {"--threads", "0"},
      {"--model", "fast"},
      {"--max-upload", "1G"},
      {"--idle-timeout", "nan"},
      {"--idle-timeout", "5s"},
      {"--idle-timeout", "-1"},
      {"--idle-timeout", "inf"},
      {"--port", "0x50"},
      {"--port", ""},
      {"--model", "1"},
      {"--max-upload", "99999999999999999999"},
      {"--root", ""},
      {"--db-name", ""}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(ErrorOf([&] {
                  Read({mistake.first, mistake.second});
                }),
                AllOf(HasSubstr(mistake.first), HasSubstr(mistake.second)));
  }
}

TEST_F(Flags, ThePasswordIsNoFlag) {
  EXPECT_THAT(ErrorOf([] { Read({"--db-password", "x"}); }), HasSubstr("--help"));
}

using ConfigFile = ConfigTest;

TEST_F(ConfigFile, MayHaveAByteOrderMarkCrlfAndComments) {
  const Config config = ReadFile("\ufeff# 端口\r\nport = 81 # mine\r\nno_db = true");
  EXPECT_EQ(config.port, 81);
  EXPECT_TRUE(config.no_db);
}

TEST_F(ConfigFile, AllowedHostsAreOneNameOrAListAndFlagsReplaceThem) {
  EXPECT_THAT(ReadFile("allowed-host = 'a.org'").allowed_hosts, ElementsAre("a.org"));
  EXPECT_THAT(ReadFile("allowed-host = []").allowed_hosts, ElementsAre());
  const char* const two = "allowed_host = ['a.org', '*.b.org']";
  EXPECT_THAT(ReadFile(two).allowed_hosts, ElementsAre("a.org", "*.b.org"));
  EXPECT_THAT(
      ReadFile(two, {"--allowed-host", "c.org", "--allowed-host=d.org"}).allowed_hosts,
      ElementsAre("c.org", "d.org"));
}

TEST_F(ConfigFile, AHashInsideQuotesIsText) {
  EXPECT_EQ(ReadFile("db-password = \"ab#cd\"").db.password, "ab#cd");
}

TEST_F(ConfigFile, ARelativePathStartsAtTheFile) {
  EXPECT_EQ(ReadFile("root = '我的 site'").root, folder.path() / "我的 site");
  EXPECT_EQ(ReadFile("root = '/srv'").root, "/srv");
}

TEST_F(ConfigFile, LosesToAFlagWhereverThatStands) {
  EXPECT_EQ(ReadFile("port = 81", {"--port", "82"}).port, 82);
}

TEST_F(ConfigFile, LosesToThePasswordInTheEnvironment) {
  setenv("WEBSERVER_DB_PASSWORD", "environment", 1);
  EXPECT_EQ(ReadFile("db-password = 'file'").db.password, "environment");
  unsetenv("WEBSERVER_DB_PASSWORD");
}

TEST_F(ConfigFile, AMistakeIsNamedWithItsLine) {
  for (const std::string line :
       {"prot = 80", "port = 70000", "port = [80]", "[server]", "model = pool",
        "no-db = 1", "threads = 3", "port = []", "help = true", "version = true",
        "config = 'a'", "root = ''"}) {
    EXPECT_THAT(ErrorOf([&] { ReadFile("threads = 2\n" + line + "\n"); }),
                HasSubstr("server.toml, line 2: "))
        << line;
  }
}

TEST_F(ConfigFile, ASyntaxErrorDoesNotRepeatThePassword) {
  for (const char* line : {"db-password = secret", "db-password = \"secret"}) {
    EXPECT_THAT(ErrorOf([&] { ReadFile(line); }),
                AllOf(HasSubstr("line 1: "), Not(HasSubstr("secret"))));
  }
}

TEST_F(ConfigFile, APasswordWithoutQuotesIsRefusedAndNotRepeated) {
  EXPECT_THAT(ErrorOf([&] { ReadFile("db-password = 12345678"); }),
              AllOf(HasSubstr("quotes"), Not(HasSubstr("12345678"))));
}

}  // namespace
}  // namespace web
