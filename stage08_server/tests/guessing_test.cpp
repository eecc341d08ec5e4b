// What makes guessing slow: password hashes, tokens and the throttle.
#include <gmock/gmock.h>
#include <sodium.h>

#include <atomic>
#include <thread>

#include "server/accounts/login_throttle.h"
#include "server/accounts/secrets.h"
#include "short_of_memory.h"

namespace web {
namespace {

using namespace std::chrono_literals;

TEST(Passwords, OnlyTheSamePasswordMatches) {
  const std::string hash = HashPassword("correct horse");
  EXPECT_TRUE(PasswordMatches("correct horse", hash));
  for (const char* wrong : {"correct hors", "correct horse ", "Correct horse", ""}) {
    EXPECT_FALSE(PasswordMatches(wrong, hash)) << wrong;
  }
  EXPECT_FALSE(PasswordMatches(hash, hash));
}

TEST(Passwords, TheHashIsArgon2idAtOurCostWithNothingAfterIt) {
  const std::string hash = HashPassword("correct horse");
  EXPECT_THAT(hash, testing::StartsWith("$argon2id$v=19$m=19456,t=2,p=1$"));
  EXPECT_EQ(hash.find('\0'), std::string::npos);
}

TEST(Passwords, EachHashHasItsOwnSalt) {
  EXPECT_NE(HashPassword("correct horse"), HashPassword("correct horse"));
}

TEST(Passwords, EveryByteCountsEvenAfterANul) {
  std::string start(255, 'x');
  start[1] = '\0';
  const std::string hash = HashPassword(start + "1");
  EXPECT_TRUE(PasswordMatches(start + "1", hash));
  EXPECT_FALSE(PasswordMatches(start + "2", hash));
}

// A hash of "password" that is much cheaper than ours.
std::string CheapHash() {
  char hash[crypto_pwhash_STRBYTES];
  EXPECT_GE(sodium_init(), 0);
  EXPECT_EQ(
      crypto_pwhash_str_alg(hash, "password", 8, 1, 8192, crypto_pwhash_ALG_ARGON2ID13),
      0);
  return hash;
}

TEST(Passwords, AHashIsCheckedAtItsOwnCostAndNotAtTodays) {
  EXPECT_TRUE(PasswordMatches("password", CheapHash()));
}

TEST(Passwords, ADamagedHashMatchesNothing) {
  const std::string hash = CheapHash();
  for (size_t at = 0; at < hash.size(); ++at) {
    EXPECT_FALSE(PasswordMatches("password", hash.substr(0, at))) << at;
    std::string changed = hash;
    changed[at] = hash[at] == '0' ? '4' : '0';
    EXPECT_FALSE(PasswordMatches("password", changed)) << changed;
  }
  EXPECT_FALSE(PasswordMatches("password", "password"));
}

TEST(Passwords, ALackOfMemoryThrowsAndIsNotAWrongPassword) {
  const std::string hash = HashPassword("correct horse");
  const ShortOfMemory shortage;
  EXPECT_THROW(HashPassword("correct horse"), std::bad_alloc);
  EXPECT_THROW(PasswordMatches("correct horse", hash), std::bad_alloc)
      << "use crypto_pwhash(): crypto_pwhash_str_verify() hides a lack of memory";
}

TEST(Tokens, Are128RandomBits) {
  EXPECT_THAT(RandomToken(), testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_NE(RandomToken(), RandomToken());
}

TEST(Tokens, AreHashedWithSha256) {
  EXPECT_EQ(HashToken("abc"),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

class Throttle : public testing::Test {
 protected:
  // How many of the misses were counted.
  int Miss(const std::string& key, int times, std::chrono::milliseconds when = 0s) {
    int counted = 0;
    while (times-- > 0) counted += throttle_.RecordMiss(key, kStart + when);
    return counted;
  }
  bool IsBlocked(const std::string& key, std::chrono::milliseconds when = 0s) {
    return throttle_.IsBlocked(key, kStart + when);
  }

 private:
  static constexpr LoginThrottle::TimePoint kStart{1h};
  LoginThrottle throttle_;
};

TEST_F(Throttle, TheTenthMissIsCountedAndBlocks) {
  EXPECT_EQ(Miss("a", 9), 9);
  EXPECT_FALSE(IsBlocked("a"));
  EXPECT_EQ(Miss("a", 2), 1);
  EXPECT_TRUE(IsBlocked("a"));
}

TEST_F(Throttle, EachKeyHasItsOwnCount) {
  Miss("a", 10);
  EXPECT_FALSE(IsBlocked("b"));
  EXPECT_EQ(Miss("b", 10), 10);
}

TEST_F(Throttle, AMissCountsForExactlyOneMinute) {
  Miss("a", 10);
  EXPECT_TRUE(IsBlocked("a", 59'999ms));
  EXPECT_FALSE(IsBlocked("a", 60s));
}

// A long key is on the heap, so using it after it is destroyed reads other bytes.
TEST_F(Throttle, ALongKeyIsForgottenToo) {
  const std::string key(64, 'a');
  Miss(key, 10);
  EXPECT_FALSE(IsBlocked(key, 60s)) << "use the miss's key before pop_front()";
}

TEST_F(Throttle, TheWindowSlidesSoOnlyOldMissesAreForgotten) {
  Miss("a", 4);
  Miss("a", 6, 30s);
  EXPECT_EQ(Miss("a", 10, 60s), 4);
  EXPECT_EQ(Miss("a", 10, 90s), 6);
}

TEST_F(Throttle, TriesWhileBlockedDoNotLengthenTheBlock) {
  Miss("a", 10);
  EXPECT_EQ(Miss("a", 10, 59s), 0);
  EXPECT_EQ(Miss("a", 11, 60s), 10);
}

TEST_F(Throttle, PastItsBoundItForgetsTheOldestMiss) {
  Miss("a", 10);
  for (size_t key = 10; key < LoginThrottle::kMostRemembered; ++key) {
    Miss(std::to_string(key), 1);
  }
  EXPECT_TRUE(IsBlocked("a"));
  Miss("b", 1);
  EXPECT_FALSE(IsBlocked("a"));
}

TEST_F(Throttle, ThreadsTogetherCountTenMissesForEachKey) {
  // All threads work on one key until it is blocked, so they meet at its last try.
  constexpr int kKeys = 5000;
  std::atomic<int> current_key = 0;
  std::atomic<int> counted = 0;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&] {
      for (int key = 0; key < kKeys && counted <= 10 * kKeys; key = current_key) {
        if (Miss(std::to_string(key), 1) == 1) {
          ++counted;
        } else {
          current_key.compare_exchange_strong(key, key + 1);
        }
      }
    });
  }
  threads.clear();
  EXPECT_EQ(counted, 10 * kKeys) << "test and count under one lock";
}

}  // namespace
}  // namespace web
