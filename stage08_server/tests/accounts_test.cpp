// Accounts, on a real private database.
#include "server/accounts/accounts.h"

#include <gmock/gmock.h>

#include <future>
#include <map>

#include "../../stage04_sqlpool/tests/database_fixture.h"
#include "log/logger.h"
#include "server/accounts/secrets.h"
#include "server/accounts/support/schema.h"
#include "short_of_memory.h"

namespace web {
namespace {

const std::string kPassword = "correct horse";

// "accepted", or the reason of the AccountError that `call` throws.
std::string OutcomeOf(const std::function<void()>& call) {
  try {
    call();
    return "accepted";
  } catch (const AccountError& error) {
    const char* const names[] = {"kBadName", "kBadPassword", "kNameTaken", "kWrongLogin",
                                 "kTooManyMisses"};
    return names[error.reason];
  }
}
using Outcomes = std::map<std::string, int>;

// The tests share one database, since making tables takes longer than any of them.
class AccountsTest : public testing::Test {
 protected:
  AccountsTest() { Logger::Default().Configure({.level = LogLevel::kOff}); }
  ~AccountsTest() override { Logger::Default().Configure({}); }

  static SqlOptions Database() {
    SqlOptions options = shared_server->options();
    options.database = "accounts";
    options.timeout = std::chrono::seconds(30);
    CreateDatabaseIfMissing(options);
    return options;
  }

  static SqlPool& WithEmptyTables(SqlPool& pool) {
    PrepareTables(pool);
    pool.Acquire()->Execute("DELETE FROM accounts");
    return pool;
  }

  std::vector<SqlRow> Sql(std::string_view sql) { return pool.Acquire()->Query(sql); }

  // An account with kPassword, as a server with an older utf8proc would have stored it.
  void StoreOldAccount(const std::string& name, const std::string& key) {
    pool.Acquire()->Execute("INSERT INTO accounts VALUES (NULL, ?, ?, ?, 'folder')",
                            {name, key, HashPassword(kPassword)});
  }

  std::string NameOf(const std::string& token) {
    return accounts.FindUser(token).value_or(User{"nobody", ""}).name;
  }
  std::string Register(const std::string& name, const std::string& password = kPassword) {
    return OutcomeOf([&] { accounts.Register(name, password); });
  }
  std::string LogIn(const std::string& name, const std::string& password,
                    const std::string& client = "here") {
    return OutcomeOf([&] { accounts.LogIn(name, password, client); });
  }

  // Runs `call` on `count` threads at once, and counts each outcome that it returns.
  static Outcomes Race(int count, const std::function<std::string()>& call) {
    std::vector<std::future<std::string>> racers;
    while (count-- > 0) racers.push_back(std::async(std::launch::async, call));
    Outcomes outcomes;
    for (std::future<std::string>& racer : racers) ++outcomes[racer.get()];
    return outcomes;
  }

  SqlPool pool{Database(), 4};
  Accounts accounts{WithEmptyTables(pool)};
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

TEST_F(Registering, ATakenNameIsRefusedInAnySpellingAndKeepsItsPassword) {
  ASSERT_EQ(Register("Ren\u00e9"), "accepted");
  const std::vector<SqlRow> before = Sql("SELECT name, password_hash FROM accounts");
  for (const char* name : {"Ren\u00e9", "REN\u00c9", " rene\u0301 "}) {
    EXPECT_EQ(Register(name, "another password"), "kNameTaken") << name;
  }
  EXPECT_EQ(Sql("SELECT name, password_hash FROM accounts"), before);
}

TEST_F(Registering, NamesThatOnlyACollationWouldConfuseAreDifferent) {
  for (const char* name : {"e", "\u00e9", "😀", "😁"}) {
    EXPECT_EQ(Register(name), "accepted") << name;
  }
}

TEST_F(Registering, OfEightAtOnceExactlyOneWins) {
  EXPECT_EQ(Race(8, [&] { return Register("alice"); }),
            (Outcomes{{"accepted", 1}, {"kNameTaken", 7}}));
}

TEST_F(Registering, ABadNameIsRefusedAndStoresNothing) {
  for (const std::string& name :
       {std::string(33, 'a'), {""}, {"a\nb"}, {"\xff"}, {"a\U000e0fff"}}) {
    EXPECT_EQ(Register(name), "kBadName") << name;
  }
  EXPECT_THAT(Sql("SELECT id FROM accounts"), testing::IsEmpty());
}

TEST_F(Registering, APasswordHas8To256CharactersOfAnySize) {
  const auto password = [](int characters) {
    std::string text;
    while (characters-- > 0) text += "密";
    return text;
  };
  EXPECT_EQ(Register("a", password(7)), "kBadPassword");
  EXPECT_EQ(Register("a", std::string(8, 'x')), "accepted");
  EXPECT_EQ(Register("b", std::string(257, 'x')), "kBadPassword");
  EXPECT_EQ(Register("b", password(256)), "accepted");
}

TEST_F(Registering, StoresAHashOfTheNormalizedPassword) {
  ASSERT_EQ(Register("alice", "password e\u0301"), "accepted");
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

TEST_F(Registering, IfTheLoginCannotBeStoredTheNameStaysFree) {
  Sql("RENAME TABLE logins TO away");
  EXPECT_THROW(Register("alice"), SqlError) << "only a duplicate key means kNameTaken";
  Sql("RENAME TABLE away TO logins");
  EXPECT_EQ(Register("alice"), "accepted") << "store both rows in one Transaction";
}

TEST_F(Registering, OnlyADuplicateKeyMeansThatTheNameIsTaken) {
  Sql("RENAME TABLE accounts TO away");
  EXPECT_THROW(Register("alice"), SqlError);
  Sql("RENAME TABLE away TO accounts");
}

TEST_F(Registering, NeedsOnlyOneConnection) {
  SqlPool small_pool(Database(), 1);
  EXPECT_EQ(NameOf(Accounts(small_pool).Register("alice", kPassword)), "alice");
}

TEST_F(Registering, HashesBeforeItBorrowsAConnection) {
  pool.Close();                  // Borrowing now throws SqlError,
  const ShortOfMemory shortage;  // and hashing throws std::bad_alloc.
  EXPECT_THROW(Register("alice"), std::bad_alloc) << "hold no connection during a hash";
}

TEST_F(Registering, ANameStaysTakenAfterAnUpgradeChangesItsKey) {
  StoreOldAccount("\u00c9va", "\u00c9va");  // As if "É" had no lower case then.
  Accounts upgraded(pool);
  for (const char* name : {"\u00c9va", "\u00e9VA"}) {
    EXPECT_EQ(OutcomeOf([&] { upgraded.Register(name, kPassword); }), "kNameTaken")
        << "take the key from keys_.KeyOf()";
  }
}

class LoggingIn : public AccountsTest {
 protected:
  void SetUp() override { accounts.Register("Alice", kPassword); }

  void Miss(const std::string& name, int times) {
    while (times-- > 0) ASSERT_EQ(LogIn(name, "wrong password"), "kWrongLogin");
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
    EXPECT_EQ(LogIn("Alice", wrong), "kWrongLogin") << wrong;
  }
}

TEST_F(LoggingIn, TheLongestPasswordCountsToItsEndHoweverItsAccentsAreSpelled) {
  accounts.Register("Bob", std::string(255, 'x') + "\u00e9");
  EXPECT_EQ(LogIn("Bob", std::string(255, 'x') + "e\u0301"), "accepted");
  EXPECT_EQ(LogIn("Bob", std::string(255, 'x') + "\u00e9x"), "kWrongLogin");
}

TEST_F(LoggingIn, AnUnknownNameIsRefusedForTheSameReasonAsAWrongPassword) {
  for (const char* name : {"Bob", "", "\xff", "' OR ''='"}) {
    EXPECT_EQ(LogIn(name, kPassword), "kWrongLogin") << name;
  }
}

TEST_F(LoggingIn, TenMissesBlockEvenTheRightPasswordInAnySpellingOfTheName) {
  Miss("Alice", 9);
  EXPECT_EQ(LogIn("Alice", kPassword), "accepted");
  Miss("ALICE", 1);
  EXPECT_EQ(LogIn("alice", kPassword), "kTooManyMisses");
}

TEST_F(LoggingIn, ABlockIsForOneNameFromOneAddress) {
  Miss("Alice", 10);
  EXPECT_EQ(LogIn("Alice", kPassword, "elsewhere"), "accepted");
  EXPECT_EQ(LogIn("Bob", kPassword), "kWrongLogin");
}

TEST_F(LoggingIn, AnAddressAndANameDoNotRunTogether) {
  for (int i = 0; i < 10; ++i) {
    ASSERT_EQ(LogIn("e", "wrong password", "herealic"), "kWrongLogin");
  }
  EXPECT_EQ(LogIn("Alice", kPassword, "here"), "accepted");
}

TEST_F(LoggingIn, AnUnknownNameIsBlockedToo) {
  Miss("Bob", 10);
  EXPECT_EQ(LogIn("Bob", kPassword), "kTooManyMisses");
}

TEST_F(LoggingIn, GuessesAtTheSameTimeGetNoMoreAnswers) {
  Miss("Alice", 8);
  EXPECT_EQ(Race(6, [&] { return LogIn("Alice", "wrong password"); }),
            (Outcomes{{"kWrongLogin", 2}, {"kTooManyMisses", 4}}));
}

TEST_F(LoggingIn, TheRightPasswordIsRefusedIfAnotherGuessTookTheLastTry) {
  Miss("Alice", 9);
  // This view makes the first connection that reads it wait until the gate is released.
  SqlConnection sql(Database());
  sql.Query("SELECT GET_LOCK('gate', 30)");
  sql.Execute("RENAME TABLE accounts TO away");
  sql.Execute(
      "CREATE VIEW accounts AS SELECT * FROM away "
      "WHERE IF(GET_LOCK('first', 0), GET_LOCK('gate', 30), 1)");

  auto right_guess =
      std::async(std::launch::async, [&] { return LogIn("Alice", kPassword); });
  EXPECT_TRUE(
      Eventually([&] { return sql.Query("SELECT IS_FREE_LOCK('first')")[0][0] == "0"; }));
  Miss("Alice", 1);
  sql.Query("SELECT RELEASE_LOCK('gate')");
  EXPECT_EQ(right_guess.get(), "kTooManyMisses")
      << "ask the throttle again after the hash";

  sql.Execute("DROP VIEW accounts");
  sql.Execute("RENAME TABLE away TO accounts");
}

TEST_F(LoggingIn, AnUnknownNameCostsAHashToo) {
  const ShortOfMemory shortage;  // So that a hash shows itself by failing.
  EXPECT_THROW(LogIn("Bob", kPassword), std::bad_alloc) << "check against decoy_hash_";
}

TEST_F(LoggingIn, ALackOfMemoryIsNotAMiss) {
  for (int i = 0; i <= LoginThrottle::kMostMisses; ++i) {
    const ShortOfMemory shortage;
    ASSERT_THROW(LogIn("Alice", kPassword), std::bad_alloc);
  }
  EXPECT_EQ(LogIn("Alice", kPassword), "accepted");
}

TEST_F(LoggingIn, AnOldNameThatCouldNotBeRegisteredTodayStillWorks) {
  StoreOldAccount("Bob\U0004ffff", "bob\U0004ffff");
  EXPECT_EQ(LogIn("BOB\U0004ffff", kPassword), "accepted") << "use keys_.KeyOf()";
}

TEST_F(LoggingIn, AccountsStillWorkAfterAnUpgradeChangesTheirKeys) {
  StoreOldAccount("\u00c9va", "\u00c9va");
  StoreOldAccount("\u00d6mer", "\u00d6mer");  // These two now have one key.
  StoreOldAccount("\u00f6mer", "\u00f6mer");
  StoreOldAccount("\u200b", "\u200b");  // This one now has none.
  Accounts upgraded(pool);
  const auto user = [&](const char* typed) {
    return NameOf(upgraded.LogIn(typed, kPassword, "here"));
  };
  EXPECT_EQ(user("\u00c9VA "), "\u00c9va");
  for (const char* name : {"\u00d6mer", "\u00f6mer", "\u200b"}) {
    EXPECT_EQ(user(name), name);
  }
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

TEST_F(Logins, LoggingOutTellsTheListenersWhichLoginHasEnded) {
  std::vector<std::string> ended;
  accounts.OnLogOut([&](const std::string& login_id) { ended.push_back(login_id); });
  const std::string token = accounts.Register("alice", kPassword);
  const User user = accounts.FindUser(token).value();
  accounts.LogOut(token);
  EXPECT_THAT(ended, testing::ElementsAre(user.login_id));
  EXPECT_EQ(NameOf(user.login_id), "nobody");
}

TEST_F(Logins, HousekeepingDeletesOnlyExpiredOnesAndNeverThrows) {
  const std::string token = accounts.Register("alice", kPassword);
  Sql("INSERT INTO logins SELECT 'expired', id, 1 FROM accounts");
  Sql("RENAME TABLE logins TO away");
  EXPECT_NO_THROW(accounts.DeleteSomeExpiredLogins());
  Sql("RENAME TABLE away TO logins");
  accounts.DeleteSomeExpiredLogins();
  EXPECT_EQ(Sql("SELECT token_hash FROM logins").size(), 1u);
  EXPECT_EQ(NameOf(token), "alice");
}

TEST_F(Logins, AreGoodAtAnotherServerOnTheSameDatabase) {
  EXPECT_EQ(NameOf(Accounts(pool).Register("alice", kPassword)), "alice");
}

TEST_F(Logins, AFailingDatabaseThrowsSqlError) {
  Sql("RENAME TABLE logins TO away");
  EXPECT_THROW(accounts.FindUser("token"), SqlError);
  Sql("RENAME TABLE away TO logins");
}

}  // namespace
}  // namespace web
