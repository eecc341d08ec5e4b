#include "epoll/channel.h"

namespace web {

Channel::~Channel() {
  // close() alone is not enough: a forked child may hold a copy of the descriptor, and
  // epoll would go on reporting it, with a pointer to this destroyed object.
  if (added_) loop_.epoller().Remove(fd_);
}

void Channel::Watch(uint32_t events) {
  if (!added_ || events != events_) Rearm(events);
}

void Channel::Rearm(uint32_t events) {
  loop_.AssertOnLoopThread();
  if (added_) {
    loop_.epoller().Modify(fd_, events, this);
  } else {
    loop_.epoller().Add(fd_, events, this);
  }
  added_ = true;
  events_ = events;
}

}  // namespace web
