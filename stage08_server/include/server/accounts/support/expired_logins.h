// An expired login lets nobody in, but its row still takes space in the table.
// ExpiredLogins deletes such rows. Any thread that may block can call it.
#pragma once

#include <atomic>

#include "sqlpool/sql_pool.h"

namespace web {

class ExpiredLogins {
 public:
  // Each new login adds one row and starts one batch, so the table cannot grow for ever.
  static constexpr int64_t kBatchSize = 500;

  explicit ExpiredLogins(SqlPool& pool) : pool_(pool) {}

  // Deletes one batch, unless another thread is doing so. A failure is only logged.
  void DeleteSome();

 private:
  void DeleteBatch();

  SqlPool& pool_;
  std::atomic<bool> is_deleting_ = false;  // So that this holds one connection at most.
};

}  // namespace web
