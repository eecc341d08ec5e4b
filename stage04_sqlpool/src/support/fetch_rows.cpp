#include "sqlpool/support/fetch_rows.h"

#include <string>
#include <type_traits>
#include <utility>

namespace web {

namespace {

// Where the library puts one value of the row that it has fetched.
struct Column {
  char text[256];  // Enough for most values; a longer one is fetched again.
  unsigned long size;
  std::remove_pointer_t<decltype(MYSQL_BIND::is_null)> is_null;  // bool, or char.
};

MYSQL_BIND DescribeColumn(Column& column) {
  MYSQL_BIND bind{};
  bind.buffer_type = MYSQL_TYPE_STRING;
  bind.buffer = column.text;
  bind.buffer_length = sizeof column.text;
  bind.length = &column.size;
  bind.is_null = &column.is_null;
  return bind;
}

// The value in column number `index`, or nothing if the library fails.
std::optional<std::string> ValueOf(MYSQL_STMT* statement, unsigned index,
                                   Column& column) {
  if (column.is_null) return "";
  if (column.size <= sizeof column.text) return std::string(column.text, column.size);

  std::string whole(column.size, '\0');
  MYSQL_BIND bind = DescribeColumn(column);
  bind.buffer = whole.data();
  bind.buffer_length = whole.size();
  if (mysql_stmt_fetch_column(statement, &bind, index, 0) != 0) return std::nullopt;
  return whole;
}

}  // namespace

std::optional<std::vector<SqlRow>> FetchRows(MYSQL_STMT* statement) {
  std::vector<SqlRow> rows;
  const unsigned count = mysql_stmt_field_count(statement);
  if (count == 0) return rows;

  std::vector<Column> columns(count);
  std::vector<MYSQL_BIND> binds;
  binds.reserve(count);
  for (Column& column : columns) binds.push_back(DescribeColumn(column));
  if (mysql_stmt_bind_result(statement, binds.data())) return std::nullopt;

  while (true) {
    const int status = mysql_stmt_fetch(statement);
    if (status == MYSQL_NO_DATA) return rows;
    if (status != 0 && status != MYSQL_DATA_TRUNCATED) return std::nullopt;
    SqlRow& row = rows.emplace_back(count);
    for (unsigned i = 0; i < count; ++i) {
      std::optional<std::string> value = ValueOf(statement, i, columns[i]);
      if (!value) return std::nullopt;
      row[i] = std::move(*value);
    }
  }
}

}  // namespace web
