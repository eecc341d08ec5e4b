// Accounts, on a real private database.
#include "server/accounts/accounts.h"

#include <gmock/gmock.h>

#include <future>

#include "../../stage04_sqlpool/tests/database_fixture.h"
#include "../../stage06_http/tests/requests.h"
#include "log/logger.h"
#include "server/accounts/schema.h"
#include "server/accounts/secrets.h"

namespace web {
namespace {

const std::string kPassword = "correct horse";

// The tests share one database, since making tables takes longer than any of them.
class AccountsTest : public testing::Test {
 protected:
  AccountsTest() {
    Logger::Default().Configure({.level = LogLevel::kOff});
    PrepareTables(pool);
    Sql("DELETE FROM accounts");
  }
  ~AccountsTest() override { Logger::Default().Configure({}); }

  static SqlOptions Database() {
    SqlOptions options = shared_server->options();
    options.database = "accounts";
    options.timeout = std::chrono::seconds(30);
    CreateDatabaseIfMissing(options);
    return options;
  }

  std::vector<SqlRow> Sql(std::string_view sql) { return pool.Acquire()->Query(sql); }

  std::string NameOf(const std::string& token) {
    return accounts.FindUser(token).value_or(User{"nobody", ""}).name;
  }
  int Register(const std::string& name, const std::string& password = kPassword) {
    return RefusalOf([&] { accounts.Register(name, password); });
  }
  int LogIn(const std::string& name, const std::string& password,
            const std::string& client = "here") {
    return RefusalOf([&] { accounts.LogIn(name, password, client); });
  }

  // Runs `call` on `count` threads at once, and counts each status that it returns.
  static std::map<int, int> Race(int count, const std::function<int()>& call) {
    std::vector<std::future<int>> racers;
    while (count-- > 0) racers.push_back(std::async(std::launch::async, call));
    std::map<int, int> statuses;
    for (std::future<int>& racer : racers) ++statuses[racer.get()];
    return statuses;
  }

  SqlPool pool{Database(), 4};
  Accounts accounts{pool};
};

using Registering = AccountsTest;

TEST_F(Registering, LogsTheUserInUnderTheNameAsTyped) {
  EXPECT_EQ(NameOf(accounts.Register(" Alice ", kPassword)), "Alice");
}

TEST_F(Registering, TakesANameAsTextAndNeverAsSql) {
  for (const char* name : {"'); DROP TABLE logins; --", "\"%+&=#\\ <b>", "张三😀"}) {
    EXPECT_EQ(NameOf(accounts.Register(name, kPassword)), name);
  }
}

TEST_F(Registering, ATakenNameIs409InAnySpellingAndKeepsItsPassword) {
  ASSERT_EQ(Register("Ren\u00e9"), kAccepted);
  const std::vector<SqlRow> before = Sql("SELECT name, password_hash FROM accounts");
  for (const char* name : {"Ren\u00e9", "REN\u00c9", " rene\u0301 "}) {
    EXPECT_EQ(Register(name, "another password"), 409) << name;
  }
  EXPECT_EQ(Sql("SELECT name, password_hash FROM accounts"), before);
}

TEST_F(Registering, NamesThatOnlyACollationWouldConfuseAreDifferent) {
  for (const char* name : {"e", "\u00e9", "😀", "😁"}) {
    EXPECT_EQ(Register(name), kAccepted) << name;
  }
}

TEST_F(Registering, OfEightAtOnceExactlyOneWins) {
  EXPECT_EQ(Race(8, [&] { return Register("alice"); }),
            (std::map<int, int>{{kAccepted, 1}, {409, 7}}));
}

TEST_F(Registering, ABadNameIs422AndStoresNothing) {
  for (const std::string& name : {std::string(33, 'a'), {""}, {"a\nb"}, {"\xff"}}) {
    EXPECT_EQ(Register(name), 422) << name;
  }
  EXPECT_THAT(Sql("SELECT id FROM accounts"), testing::IsEmpty());
}

TEST_F(Registering, APasswordHas8To256Bytes) {
  EXPECT_EQ(Register("a", std::string(7, 'x')), 422);
  EXPECT_EQ(Register("a", std::string(8, 'x')), kAccepted);
  EXPECT_EQ(Register("b", std::string(257, 'x')), 422);
  EXPECT_EQ(Register("b", std::string(256, 'x')), kAccepted);
}

TEST_F(Registering, StoresAHashOfTheComposedPassword) {
  ASSERT_EQ(Register("alice", "password e\u0301"), kAccepted);
  const std::string hash = Sql("SELECT password_hash FROM accounts").at(0).at(0);
  EXPECT_TRUE(PasswordMatches("password \u00e9", hash));
}

TEST_F(Registering, GivesEachUserAFolderThatCannotBeGuessed) {
  const auto folder = [&](const char* name) {
    return accounts.FindUser(accounts.Register(name, kPassword)).value().folder;
  };
  const std::string first = folder("alice");
  EXPECT_THAT(first, testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_NE(folder("bob"), first);
}

class LoggingIn : public AccountsTest {
 protected:
  void SetUp() override { accounts.Register("Alice", kPassword); }

  void Miss(const std::string& name, int times) {
    while (times-- > 0) ASSERT_EQ(LogIn(name, "wrong password"), 403);
  }
};

TEST_F(LoggingIn, TheRightPasswordGivesANewTokenForThatUser) {
  accounts.Register("Bob", kPassword);
  const std::string token = accounts.LogIn("Bob", kPassword, "here");
  EXPECT_NE(accounts.LogIn("Bob", kPassword, "here"), token);
  EXPECT_EQ(NameOf(token), "Bob");
}

TEST_F(LoggingIn, TheNameMayBeInAnySpelling) {
  EXPECT_EQ(NameOf(accounts.LogIn(" aLICE ", kPassword, "here")), "Alice");
}

TEST_F(LoggingIn, ThePasswordMustBeExact) {
  for (const std::string& wrong : {kPassword + " ",
                                   kPassword + '\0',
                                   kPassword.substr(1),
                                   {"Correct horse"},
                                   {""}}) {
    EXPECT_EQ(LogIn("Alice", wrong), 403) << wrong;
  }
}

TEST_F(LoggingIn, TheLongestPasswordCountsToItsEndHoweverItsAccentsAreSpelled) {
  accounts.Register("Bob", std::string(254, 'x') + "\u00e9");
  EXPECT_EQ(LogIn("Bob", std::string(254, 'x') + "e\u0301"), kAccepted);
  EXPECT_EQ(LogIn("Bob", std::string(254, 'x') + "\u00e9x"), 403);
}

TEST_F(LoggingIn, AnUnknownNameIsRefusedInTheSameWordsAsAWrongPassword) {
  const auto refusal = [&](const std::string& name, const std::string& password) {
    try {
      return accounts.LogIn(name, password, "here");
    } catch (const HttpError& error) {
      return std::to_string(error.status()) + error.what();
    }
  };
  const std::string expected = refusal("Alice", "wrong password");
  for (const char* name : {"Bob", "", "\xff", "' OR ''='"}) {
    EXPECT_EQ(refusal(name, kPassword), expected) << name;
  }
}

TEST_F(LoggingIn, TenMissesBlockEvenTheRightPasswordInAnySpellingOfTheName) {
  Miss("Alice", 9);
  EXPECT_EQ(LogIn("Alice", kPassword), kAccepted);
  Miss("ALICE", 1);
  EXPECT_EQ(LogIn("alice", kPassword), 429);
}

TEST_F(LoggingIn, ABlockIsForOneNameFromOneAddress) {
  Miss("Alice", 10);
  EXPECT_EQ(LogIn("Alice", kPassword, "elsewhere"), kAccepted);
  EXPECT_EQ(LogIn("Bob", kPassword), 403);
}

TEST_F(LoggingIn, AnAddressAndANameDoNotRunTogether) {
  for (int i = 0; i < 10; ++i) ASSERT_EQ(LogIn("e", "wrong password", "herealic"), 403);
  EXPECT_EQ(LogIn("Alice", kPassword, "here"), kAccepted);
}

TEST_F(LoggingIn, AnUnknownNameIsBlockedToo) {
  Miss("Bob", 10);
  EXPECT_EQ(LogIn("Bob", kPassword), 429);
}

TEST_F(LoggingIn, GuessesSideBySideGetNoMoreAnswers) {
  Miss("Alice", 8);
  EXPECT_EQ(Race(6, [&] { return LogIn("Alice", "wrong password"); }),
            (std::map<int, int>{{403, 2}, {429, 4}}));
}

using Logins = AccountsTest;

TEST_F(Logins, LoggingOutEndsThatLoginOnly) {
  const std::string first = accounts.Register("alice", kPassword);
  const std::string second = accounts.LogIn("alice", kPassword, "here");
  accounts.LogOut(first);
  EXPECT_EQ(NameOf(first), "nobody");
  EXPECT_EQ(NameOf(second), "alice");
}

TEST_F(Logins, WhatTheDatabaseHoldsLetsNobodyIn) {
  accounts.Register("alice", kPassword);
  EXPECT_EQ(NameOf(Sql("SELECT token_hash FROM logins").at(0).at(0)), "nobody");
}

TEST_F(Logins, ExpireAfterSevenDays) {
  const std::string token = accounts.Register("alice", kPassword);
  Sql("UPDATE logins SET expires_at = expires_at - 167 * 3600");
  EXPECT_EQ(NameOf(token), "alice");
  Sql("UPDATE logins SET expires_at = expires_at - 3600");
  EXPECT_EQ(NameOf(token), "nobody");
}

TEST_F(Logins, AreGoodAtAnotherServerOnTheSameDatabase) {
  EXPECT_EQ(NameOf(Accounts(pool).Register("alice", kPassword)), "alice");
}

TEST_F(Logins, AFailingDatabaseIs503) {
  Sql("RENAME TABLE logins TO away");
  EXPECT_EQ(RefusalOf([&] { accounts.FindUser("token"); }), 503);
  Sql("RENAME TABLE away TO logins");
}

}  // namespace
}  // namespace web
