// The clock that measures every timeout of the server.
#pragma once

#include <chrono>

namespace web {

using Clock = std::chrono::steady_clock;  // Unlike the wall clock, it never jumps.
using TimePoint = Clock::time_point;

}  // namespace web
