#include "hunt/results/store.h"

#include <sqlite3.h>

#include <functional>
#include <memory>
#include <variant>

#include "base/error.h"
#include "hunt/results/finding.h"
#include "hunt/text/text.h"

namespace morph::hunt {
namespace {

constexpr int kBusyMilliseconds = 30'000;

constexpr const char* kEmptyTables = R"(
CREATE TABLE IF NOT EXISTS hunt (seed TEXT, shard TEXT, seconds REAL);
CREATE TABLE IF NOT EXISTS targets (name TEXT, target TEXT, version TEXT, variants INTEGER, seconds REAL);
CREATE TABLE IF NOT EXISTS no_verdict (target TEXT, reason TEXT, variants INTEGER);
CREATE TABLE IF NOT EXISTS set_aside (target TEXT, shader TEXT, reason TEXT);
CREATE TABLE IF NOT EXISTS compared (target TEXT, shader TEXT, input_sets INTEGER, exact_bytes INTEGER,
                                     bounded_bytes INTEGER, skipped_bytes INTEGER, skipped_because TEXT);
DELETE FROM compared;
CREATE TABLE IF NOT EXISTS kinds (name TEXT, steps INTEGER);
CREATE TABLE IF NOT EXISTS repeats (finding TEXT, variants INTEGER);
CREATE TABLE IF NOT EXISTS known (name TEXT, target TEXT, title TEXT, state TEXT);
CREATE TABLE IF NOT EXISTS activities (name TEXT, seconds REAL);
DELETE FROM hunt; DELETE FROM targets; DELETE FROM no_verdict; DELETE FROM set_aside; DELETE FROM kinds;
DELETE FROM repeats; DELETE FROM known; DELETE FROM activities;
)";

class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  std::string text(int column) const {
    const unsigned char* value = sqlite3_column_text(statement_, column);
    return value != nullptr ? reinterpret_cast<const char*>(value) : "";
  }
  uint64_t count(int column) const { return static_cast<uint64_t>(sqlite3_column_int64(statement_, column)); }
  double real(int column) const { return sqlite3_column_double(statement_, column); }

 private:
  sqlite3_stmt* statement_;
};

// One transaction. It keeps SQLite's rollback journal, since a write-ahead log does not work on network file systems.
class Database {
 public:
  using Value = std::variant<std::string, uint64_t, double>;

  explicit Database(Path path) : path_(std::move(path)) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(std::filesystem::absolute(path_).c_str(), &opened);
    handle_.reset(opened);
    check(status);
    // A store from elsewhere is only data. A view in the place of a table could run for ever.
    for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER})
      sqlite3_db_config(opened, feature, 0, nullptr);
    sqlite3_busy_timeout(opened, kBusyMilliseconds);
  }

  void execute(const std::string& script) {
    check(sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr));
  }

  void query(const char* sql, const std::vector<Value>& values, const std::function<void(Row)>& on_row = nullptr) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
    int index = 0;
    for (const Value& value : values) check(bind(statement, ++index, value));
    for (int status = 0; (status = sqlite3_step(statement)) != SQLITE_DONE; on_row(Row(statement))) {
      if (status != SQLITE_ROW) check(status);
    }
  }

  // For a table that the first release lacked.
  void read_if_present(const std::string& table, const std::function<void(Row)>& on_row) {
    query("SELECT 1 FROM sqlite_master WHERE name = ?", {table},
          [&](Row /*row*/) { query(("SELECT * FROM " + table).c_str(), {}, on_row); });
  }

 private:
  static int bind(sqlite3_stmt* statement, int index, const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      return sqlite3_bind_text(statement, index, text->c_str(), -1, nullptr);
    }
    if (const auto* real = std::get_if<double>(&value)) return sqlite3_bind_double(statement, index, *real);
    return sqlite3_bind_int64(statement, index, static_cast<int64_t>(std::get<uint64_t>(value)));
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    const std::string message = fmt::format("{}: {}", path_.string(), sqlite3_errmsg(handle_.get()));
    // Our statements are sound, so a plain error means that a table is not as we wrote it.
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) throw DamagedStore(message);
    throw Error(message);
  }

  Path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace

uint64_t TargetTally::without_verdict() const {
  uint64_t sum = 0;
  for (const auto& entry : no_verdict) sum += entry.second;
  return sum;
}

std::string ComparedTally::text() const {
  const uint64_t written = exact_bytes + bounded_bytes + skipped_bytes;
  if (written == 0) return skipped_because.empty() ? "it writes nothing" : "nothing: " + skipped_because;
  const auto percent = [&](uint64_t bytes) { return bytes * 100 / written; };
  return fmt::format("{}% of {} written in {} ({}% exactly){}", percent(exact_bytes + bounded_bytes),
                     counted(written, "byte"), counted(input_sets, "input set"), percent(exact_bytes),
                     skipped_bytes != 0 ? "; most of the rest: " + skipped_because : "");
}

uint64_t Tallies::variants() const {
  uint64_t sum = 0;
  for (const auto& entry : targets) sum += entry.second.variants;
  return sum;
}

std::optional<Tallies> read_tallies(const Path& folder) {
  const Path path = folder / kStoreName;
  if (std::error_code missing; !std::filesystem::exists(path, missing)) return std::nullopt;
  Database database(path);
  database.execute("BEGIN");
  uint64_t version = 0;
  database.query("PRAGMA user_version", {}, [&](Row row) { version = row.count(0); });
  if (version > kResultsFormatVersion) {
    throw NewerFormat(fmt::format("{}: its format {} is newer than this release", path.string(), version));
  }
  if (version == 0) return std::nullopt;

  Tallies tallies;
  database.query("SELECT seed, shard, seconds FROM hunt", {}, [&](Row row) {
    if (!row.text(0).empty()) tallies.seed = std::strtoull(row.text(0).c_str(), nullptr, 10);
    tallies.shard = row.text(1);
    tallies.seconds = row.real(2);
  });
  database.query("SELECT name, target, version, variants, seconds FROM targets", {}, [&](Row row) {
    tallies.targets[row.text(0)] = {row.text(1), row.text(2), row.count(3), row.real(4)};
  });
  database.query("SELECT target, reason, variants FROM no_verdict", {},
                 [&](Row row) { tallies.targets[row.text(0)].no_verdict[row.text(1)] = row.count(2); });
  database.query("SELECT target, shader, reason FROM set_aside", {},
                 [&](Row row) { tallies.targets[row.text(0)].set_aside[row.text(1)] = row.text(2); });
  database.read_if_present("compared", [&](Row row) {
    tallies.targets[row.text(0)].compared[row.text(1)] = {row.count(2), row.count(3), row.count(4), row.count(5),
                                                          row.text(6)};
  });
  database.query("SELECT name, steps FROM kinds", {},
                 [&](Row row) { tallies.steps_by_kind[row.text(0)] = row.count(1); });
  database.query("SELECT finding, variants FROM repeats", {},
                 [&](Row row) { tallies.repeats[row.text(0)] = row.count(1); });
  database.read_if_present("known", [&](Row row) {
    tallies.known[row.text(0)] = {row.text(1), row.text(2), row.text(3)};
  });
  database.read_if_present("activities", [&](Row row) { tallies.seconds_by_activity[row.text(0)] = row.real(1); });
  return tallies;
}

void write_tallies(const Path& folder, const Tallies& tallies) {
  Database database(folder / kStoreName);
  database.execute(fmt::format("BEGIN IMMEDIATE; PRAGMA user_version = {}; {}", kResultsFormatVersion, kEmptyTables));
  // As text, since SQLite's integers are signed.
  const std::string seed = tallies.seed ? std::to_string(*tallies.seed) : "";
  database.query("INSERT INTO hunt VALUES (?, ?, ?)", {seed, tallies.shard, tallies.seconds});
  for (const auto& [name, tally] : tallies.targets) {
    database.query("INSERT INTO targets VALUES (?, ?, ?, ?, ?)",
                   {name, tally.target, tally.version, tally.variants, tally.seconds});
    for (const auto& [reason, count] : tally.no_verdict) {
      database.query("INSERT INTO no_verdict VALUES (?, ?, ?)", {name, reason, count});
    }
    for (const auto& [shader, share] : tally.compared) {
      database.query("INSERT INTO compared VALUES (?, ?, ?, ?, ?, ?, ?)",
                     {name, shader, share.input_sets, share.exact_bytes, share.bounded_bytes, share.skipped_bytes,
                      share.skipped_because});
    }
    for (const auto& [shader, reason] : tally.set_aside) {
      database.query("INSERT INTO set_aside VALUES (?, ?, ?)", {name, shader, reason});
    }
  }
  for (const auto& [kind, steps] : tallies.steps_by_kind)
    database.query("INSERT INTO kinds VALUES (?, ?)", {kind, steps});
  for (const auto& [name, count] : tallies.repeats) database.query("INSERT INTO repeats VALUES (?, ?)", {name, count});
  for (const auto& [name, bug] : tallies.known) {
    database.query("INSERT INTO known VALUES (?, ?, ?, ?)", {name, bug.target, bug.title, bug.state});
  }
  for (const auto& [name, seconds] : tallies.seconds_by_activity)
    database.query("INSERT INTO activities VALUES (?, ?)", {name, seconds});
  database.execute("COMMIT");
}

}  // namespace morph::hunt
