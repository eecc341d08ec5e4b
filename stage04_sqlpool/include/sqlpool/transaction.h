// A Transaction is a group of statements that take effect together or not at all.
//
//     Transaction transaction(pool);
//     transaction->Execute("UPDATE wallets SET coins = coins - 1 WHERE id = ?", {from});
//     transaction->Execute("UPDATE wallets SET coins = coins + 1 WHERE id = ?", {to});
//     transaction.Commit();  // If this line is not reached, both are rolled back.
//
// It holds one of the pool's connections until it is destroyed. One thread may use it.
#pragma once

#include "sqlpool/sql_pool.h"

namespace web {

class Transaction {
 public:
  explicit Transaction(SqlPool& pool) : lease_(pool.Acquire()) { lease_->Begin(); }
  ~Transaction() { lease_->Rollback(); }

  // Throws SqlError if a statement has failed, except with a duplicate key.
  void Commit() { lease_->Commit(); }

  SqlConnection* operator->() const { return &*lease_; }
  SqlConnection& operator*() const { return *lease_; }

 private:
  SqlPool::Lease lease_;
};

}  // namespace web
