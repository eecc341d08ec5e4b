// Small functions on the text of a statement. None of them parses SQL.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace web {

// The name of a database or table, ready to be put in SQL. A name cannot be a `?`.
std::string QuoteName(std::string_view name);

// The keywords, names and numbers in `sql`, in lower case.
std::vector<std::string> WordsOf(std::string_view sql);

// False only for a statement that just reads or writes rows. Any other may leave state in
// its session: a transaction, a lock, a setting, a variable or a temporary table.
bool MayChangeSession(std::string_view sql);

}  // namespace web
