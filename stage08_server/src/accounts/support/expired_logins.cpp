#include "server/accounts/support/expired_logins.h"

#include <ctime>
#include <vector>

#include "log/logger.h"
#include "sqlpool/transaction.h"

namespace web {

void ExpiredLogins::DeleteSome() {
  if (is_deleting_.exchange(true)) return;
  try {
    DeleteBatch();
  } catch (const std::exception& error) {
    LOG_WARN("cannot delete expired logins: {}", error.what());
  }
  is_deleting_ = false;
}

void ExpiredLogins::DeleteBatch() {
  // One DELETE over a range would also lock logins that are in use. SELECT locks nothing.
  const std::vector<SqlRow> rows = pool_.Acquire()->Query(
      "SELECT token_hash FROM logins WHERE expires_at <= ? ORDER BY expires_at LIMIT ?",
      {int64_t{time(nullptr)}, kBatchSize});
  if (rows.empty()) return;

  Transaction transaction(pool_);  // One write to the disk for the whole batch.
  for (const SqlRow& row : rows) {
    transaction->Execute("DELETE FROM logins WHERE token_hash = ?", {row[0]});
  }
  transaction.Commit();
}

}  // namespace web
