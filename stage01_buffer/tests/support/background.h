// Runs a call that may block on a thread of its own, so that a test can watch it wait.
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <source_location>
#include <string>
#include <type_traits>

#include "support/patience.h"

namespace web {

template <typename Function>
class Background {
 public:
  // `rule` says why the call must return in the end.
  Background(std::string rule, Function function,
             std::source_location where = std::source_location::current())
      : rule_(std::move(rule)),
        where_(where),
        result_(std::async(std::launch::async, std::move(function))) {}
  ~Background() {
    if (result_.valid()) WaitOrGiveUp();
  }

  // Gives the call a moment. A slow machine can never make this false by mistake.
  bool IsWaiting() const {
    return result_.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout;
  }

  auto Result() {
    WaitOrGiveUp();
    return result_.get();
  }

 private:
  // A stuck thread cannot be stopped, so the whole program ends rather than hang.
  void WaitOrGiveUp() const {
    if (result_.wait_for(Patience()) == std::future_status::ready) return;
    ADD_FAILURE_AT(where_.file_name(), static_cast<int>(where_.line()))
        << "a thread is stuck: " << rule_;
    std::fflush(nullptr);
    std::_Exit(1);
  }

  std::string rule_;
  std::source_location where_;  // In the test.
  std::future<std::invoke_result_t<Function>> result_;
};

}  // namespace web
