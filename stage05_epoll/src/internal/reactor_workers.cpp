// The Reactor's part for the two models with workers, Model::kPool and Model::kProactor.
// A turn goes Lend(), then GiveBack() on the worker, then TakeBack() on the loop.
#include <sys/socket.h>

#include <thread>
#include <utility>

#include "epoll/internal/reactor.h"

namespace web {

void Reactor::LendReadyClients() {
  for (Client* client : ready_) {
    client->state = State::kLent;
    try {
      Lend(*client);
    } catch (const std::bad_alloc&) {
      Destroy(*client);  // No worker has got it.
    }
  }
  ready_.clear();
}

// Task 7 [Models]: run the steps of a turn on the threads that the model names.
void Reactor::Lend(Client& client) {
  if (options_.model == Model::kPool) {
    workers_->Submit([this, &client] {
      client.connection.Read();
      client.connection.Process();
      client.connection.Write();
      GiveBack(client);
    });
  } else {
    client.connection.Read();
    workers_->Submit([this, &client] {
      client.connection.Process();
      GiveBack(client);  // TakeBack() writes.
    });
  }
}

// Runs on the worker. It must succeed, or the client would stay lent for ever.
void Reactor::GiveBack(Client& client) {
  while (true) {
    try {
      return loop_.Post([this, &client] { TakeBack(client); });
    } catch (const std::bad_alloc&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
}

void Reactor::TakeBack(Client& client) {
  if (options_.model == Model::kProactor) client.connection.Write();
  const std::vector<ConnectionTask> tasks = std::exchange(client.delayed_tasks, {});
  const uint32_t slot = client.connection.handle().slot;
  EndTurn(client);
  if (!slots_[slot].client) return;  // EndTurn() has destroyed it.
  for (const ConnectionTask& task : tasks) RunTask(client, task);
}

void Reactor::DelayTask(Client& client, const ConnectionTask& task) {
  try {
    client.delayed_tasks.push_back(task);
  } catch (const std::bad_alloc&) {
    // The task is lost, so the connection must end. Abort() would race with the worker.
    shutdown(client.connection.fd(), SHUT_RDWR);
  }
}

}  // namespace web
