// While a ShortOfMemory exists, this process cannot get the 19 MiB that a hash needs.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace web {

class ShortOfMemory {
 public:
  ShortOfMemory() {
    rlim_t pages_in_use = 0;
    std::ifstream("/proc/self/statm") >> pages_in_use;
    getrlimit(RLIMIT_AS, &before_);
    rlimit limit = before_;
    limit.rlim_cur = pages_in_use * static_cast<rlim_t>(getpagesize()) + (12 << 20);
    EXPECT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
  }
  ~ShortOfMemory() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

}  // namespace web
