// NameKeys says under which key the database keeps a name.
//
// That is nearly always NameKey(). But a name that was stored before Unicode assigned one
// of its code points may get a different NameKey() from a newer utf8proc. NameKeys finds
// those accounts at start-up. It never changes after that, so any thread may call it.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sqlpool/sql_pool.h"

namespace web {

class NameKeys {
 public:
  explicit NameKeys(SqlPool& pool);

  // Returns the empty string, which no account has, if `typed` cannot be a name.
  std::string KeyOf(std::string_view typed) const;

 private:
  // Both give an account's stored key. Two accounts can have one new key, so an account's
  // exact name is tried first.
  std::map<std::string, std::string> by_exact_name_;
  std::map<std::string, std::string> by_new_key_;
};

}  // namespace web
