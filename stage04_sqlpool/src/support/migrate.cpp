// The table feature_migrations has one row for each step that has been started.
//
// A step that changes rows commits in one transaction with its "done" mark. But CREATE,
// ALTER and DROP commit by themselves, so a kill can come between such a step and its
// mark. For that case the row keeps the definitions that the step's tables had before
// it. The server applies such a statement completely or not at all, so the step took
// effect exactly if those definitions have changed.
#include "sqlpool/migrate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <stdexcept>
#include <string>

#include "log/logger.h"
#include "sqlpool/support/sql_text.h"

namespace web {

namespace {

constexpr std::chrono::hours kStepTimeout{24};  // ALTER may have to copy a large table.

constexpr std::string_view kCreateTable = R"(
    CREATE TABLE IF NOT EXISTS feature_migrations (
      feature       VARBINARY(255) NOT NULL,
      step          INT NOT NULL,
      statement     MEDIUMBLOB NOT NULL,
      done          BOOLEAN NOT NULL,
      tables_before MEDIUMBLOB NOT NULL,
      PRIMARY KEY (feature, step)
    ) ENGINE = InnoDB)";

struct Step {
  std::string_view feature;
  int64_t number;  // The first is 1.
  std::string_view statement;
};

std::string WithoutSpaces(std::string_view text) {
  std::string result(text);
  std::erase_if(result, [](unsigned char c) { return std::isspace(c) != 0; });
  return result;
}

// Removes the next id from a table's definition, since every INSERT changes it.
std::string WithoutNextId(std::string definition) {
  const size_t start = definition.find(" AUTO_INCREMENT=");
  if (start != std::string::npos) {
    definition.erase(start, definition.find(' ', start + 1) - start);
  }
  return definition;
}

// The definitions of the tables, and the names of the views, that `statement` mentions.
std::string DescribeTables(SqlConnection& sql, std::string_view statement) {
  const std::vector<std::string> words = WordsOf(statement);
  std::vector<SqlRow> tables = sql.Query("SHOW FULL TABLES");
  std::ranges::sort(tables);
  std::string description;
  for (const SqlRow& table : tables) {
    const std::string& name = table[0];
    if (std::ranges::search(words, WordsOf(name)).empty()) continue;
    description += name + '\n';
    if (table[1] == "VIEW") continue;
    description += WithoutNextId(sql.Query("SHOW CREATE TABLE " + QuoteName(name))[0][1]);
  }
  return description;
}

// REPLACE needs only the rights to insert and delete, which every user of ours has.
void Record(SqlConnection& sql, const Step& step, bool done, std::string_view tables) {
  sql.Execute("REPLACE INTO feature_migrations VALUES (?, ?, ?, ?, ?)",
              {step.feature, step.number, step.statement, int64_t{done}, tables});
}

// Marks a step that was interrupted as done if it took effect, and forgets it if not.
// This covers all features, since the steps that we are about to run may change a table
// that another feature's step mentions.
void ResolveInterruptedSteps(SqlConnection& sql) {
  for (const SqlRow& row : sql.Query("SELECT feature, step, statement, tables_before "
                                     "FROM feature_migrations WHERE NOT done")) {
    const Step step{row[0], std::stoll(row[1]), row[2]};
    if (DescribeTables(sql, step.statement) != row[3]) Record(sql, step, true, "");
  }
  sql.Execute("DELETE FROM feature_migrations WHERE NOT done");
}

// Throws unless the steps that are done are the first ones of `steps`.
size_t CountDoneSteps(SqlConnection& sql, std::string_view feature,
                      const std::vector<std::string_view>& steps) {
  const std::vector<SqlRow> done = sql.Query(
      "SELECT statement FROM feature_migrations WHERE feature = ? AND done ORDER BY step",
      {feature});
  if (done.size() > steps.size()) {
    throw std::runtime_error(
        fmt::format("the tables of '{}' are at version {}, newer than this program's {}; "
                    "upgrade the program",
                    feature, done.size(), steps.size()));
  }
  for (size_t i = 0; i < done.size(); ++i) {
    if (WithoutSpaces(done[i][0]) == WithoutSpaces(steps[i])) continue;
    throw std::runtime_error(
        fmt::format("step {} of '{}' is not the one that this database has run; "
                    "restore it, and add your change as a new step at the end",
                    i + 1, feature));
  }
  return done.size();
}

// The usual start has nothing to do, and needs no lock and no right to create tables.
bool IsUpToDate(SqlConnection& sql, std::string_view feature,
                const std::vector<std::string_view>& steps) {
  return !sql.Query("SHOW TABLES LIKE 'feature\\_migrations'").empty() &&
         sql.Query("SELECT 1 FROM feature_migrations WHERE NOT done").empty() &&
         CountDoneSteps(sql, feature, steps) == steps.size();
}

// The lock lasts as long as the session. If our process is killed, the server keeps the
// session until its statement has ended, so the next start cannot look too early.
void LockMigrations(SqlConnection& sql) {
  const std::string_view lock =
      "SELECT GET_LOCK(LEFT(CONCAT('migrations of ', DATABASE()), 64), 10)";
  while (sql.Query(lock)[0][0] != "1") {
    LOG_WARN("waiting for another program to finish changing the tables");
  }
}

void RunStep(SqlConnection& sql, const Step& step) {
  Record(sql, step, false, DescribeTables(sql, step.statement));
  try {
    sql.Begin();
    sql.Execute(step.statement);
    Record(sql, step, true, "");
    sql.Commit();
  } catch (const SqlError& error) {
    sql.Rollback();
    // Do this now. Later, a repair by hand would look like the effect of the step.
    // If the connection is lost this throws too, and the next start does it.
    ResolveInterruptedSteps(sql);
    throw SqlError(error.code(), fmt::format("step {} of '{}' failed: {}", step.number,
                                             step.feature, error.what()));
  }
}

}  // namespace

void Migrate(SqlPool& pool, std::string_view feature,
             const std::vector<std::string_view>& steps) {
  if (IsUpToDate(*pool.Acquire(), feature, steps)) return;

  SqlOptions options = pool.options();
  options.timeout = kStepTimeout;
  SqlConnection sql(options);
  LockMigrations(sql);
  sql.Execute(kCreateTable);
  ResolveInterruptedSteps(sql);
  for (size_t i = CountDoneSteps(sql, feature, steps); i < steps.size(); ++i) {
    RunStep(sql, {feature, static_cast<int64_t>(i + 1), steps[i]});
  }
}

}  // namespace web
