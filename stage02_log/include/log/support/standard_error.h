// StandardError is the sink that a Logger uses if it is given no other.
#pragma once

#include <cstdio>
#include <string>

#include "log/log_sink.h"

namespace web {

class StandardError : public LogSink {
 public:
  void Write(std::string_view line) override { pending_ += line; }
  void Flush() override {
    std::fwrite(pending_.data(), 1, pending_.size(), stderr);
    pending_.clear();
  }

 private:
  std::string pending_;
};

}  // namespace web
