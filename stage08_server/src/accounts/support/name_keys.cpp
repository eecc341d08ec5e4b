#include "server/accounts/support/name_keys.h"

#include <vector>

#include "server/accounts/support/names.h"

namespace web {

NameKeys::NameKeys(SqlPool& pool) {
  const SqlPool::Lease sql = pool.Acquire();
  // The key of an ASCII name never changes.
  const std::vector<SqlRow> rows = sql->Query(
      "SELECT name, name_key FROM accounts WHERE LENGTH(name) > CHAR_LENGTH(name)");
  for (const SqlRow& row : rows) {
    const std::string& name = row[0];
    const std::string& stored_key = row[1];
    const std::string new_key = NameKey(name);
    if (new_key == stored_key) continue;

    by_exact_name_.emplace(name, stored_key);
    const bool is_free =
        sql->Query("SELECT id FROM accounts WHERE name_key = ?", {new_key}).empty();
    if (is_free && !new_key.empty()) by_new_key_.emplace(new_key, stored_key);
  }
}

std::string NameKeys::KeyOf(std::string_view typed) const {
  const auto exact = by_exact_name_.find(TrimSpaces(typed));
  if (exact != by_exact_name_.end()) return exact->second;
  const std::string key = NameKey(typed);
  const auto changed = by_new_key_.find(key);
  return changed != by_new_key_.end() ? changed->second : key;
}

}  // namespace web
