// Two socket options that make HTTP cheaper, and that the server works without.
// main()'s thread sets them on the listener, at start-up.
#pragma once

#include "buffer/unique_fd.h"
#include "timer/connection_timers.h"

namespace web {

// An HTTP client speaks first, so the kernel can hold it back until its request is there.
// A short connection then needs one turn, and never goes into epoll. The price is that a
// silent client is accepted a second late, so this does nothing if a timeout is short.
void DeferAccept(const UniqueFd& listener, const Timeouts& timeouts);

// The congestion control named BBR sends what is queued bit by bit, from timers, and
// those cost more than our own calls do. So under BBR, and only there, accepted sockets
// queue little that cannot go at once. The rest waits in our OutputQueue, or in its file.
void ShortenPacedQueues(const UniqueFd& listener);

}  // namespace web
