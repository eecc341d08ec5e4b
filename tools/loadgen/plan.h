// A Plan is the command line, checked, and turned into the bytes that clients send.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "buffer/socket.h"

namespace web {

using Seconds = std::chrono::duration<double>;

struct Plan {
  Address address;
  std::string batch;  // One request, `pipeline` times over.
  int clients = 1;
  int pipeline = 1;
  int status = 200;
  Seconds time{30};
  Seconds timeout{30};
  bool keep_alive = false;
  bool json = false;
};

// Returns nothing if it has printed the help. Throws if a flag is wrong.
std::optional<Plan> ReadPlan(int argc, char** argv);

}  // namespace web
