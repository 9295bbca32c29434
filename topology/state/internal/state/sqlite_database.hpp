#pragma once

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/value.hpp>

#include <sqlite3.h>

#include <chrono>

namespace teacup {

/// A connection whose errors name the file and the cause.
class SqliteDatabase {
 public:
  enum class Role {
    /// Teacup has made every table, so a statement that does not fit them means damage.
    State,
    /// It is an empty, temporary database, which goes by the name of the state that is to be copied into it.
    CopyOfState,
    Output,
  };

  class Statement {
   public:
    Statement(const SqliteDatabase& database, const char* sql) : database_(database) {
      sqlite3_stmt* prepared = nullptr;
      database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &prepared, nullptr));
      handle_.reset(prepared);
    }

    /// Starts it again. The arguments must live until its last row.
    template <class... Arguments>
    Statement& with(const Arguments&... arguments) {
      sqlite3_reset(handle_.get());
      int index = 0;
      (database_.check(bind(++index, arguments)), ...);
      return *this;
    }
    /// The same with a row of values, none of which is a list or a map.
    Statement& withRow(std::span<const Value> row) {
      sqlite3_reset(handle_.get());
      int index = 0;
      for (const Value& value : row) database_.check(bindValue(++index, value));
      return *this;
    }
    /// Whether there is another row.
    bool step() { return database_.check(sqlite3_step(handle_.get())) == SQLITE_ROW; }
    std::int64_t integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }
    std::span<const std::uint8_t> bytes(int column) const {
      const auto* first = static_cast<const std::uint8_t*>(sqlite3_column_blob(handle_.get(), column));
      return {first, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
    }
    std::string_view view(int column) const {
      const auto raw = bytes(column);
      return {reinterpret_cast<const char*>(raw.data()), raw.size()};
    }
    std::string string(int column) const { return std::string(view(column)); }

   private:
    int bind(int index, std::int64_t number) { return sqlite3_bind_int64(handle_.get(), index, number); }
    int bind(int index, std::string_view content) {
      return sqlite3_bind_text64(handle_.get(), index, content.data(), content.size(), nullptr, SQLITE_UTF8);
    }
    int bind(int index, std::span<const std::uint8_t> blob) {
      if (blob.empty()) return sqlite3_bind_zeroblob(handle_.get(), index, 0);
      return sqlite3_bind_blob64(handle_.get(), index, blob.data(), blob.size(), nullptr);
    }
    int bindValue(int index, const Value& value) {
      switch (value.type()) {
        case Value::Type::Null: return sqlite3_bind_null(handle_.get(), index);
        case Value::Type::Bool: return bind(index, value.asBool() ? 1 : 0);
        case Value::Type::Long: return bind(index, value.asLong());
        case Value::Type::Double: return sqlite3_bind_double(handle_.get(), index, value.asDouble());
        case Value::Type::Binary: return bind(index, value.asBytes());
        default: return bind(index, value.asString());
      }
    }

    const SqliteDatabase& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
  };

  SqliteDatabase(std::string path, Role role) : path_(std::move(path)), role_(role) {
    sqlite3* opened = nullptr;
    // SQLite gives a meaning to some relative names, such as ":memory:" and "file:…".
    const std::string plain = path_.starts_with('/') ? path_ : "./" + path_;
    const int code = sqlite3_open_v2(role == Role::CopyOfState ? "" : plain.c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    check(code);
  }

  void run(const std::string& sql) const {
    check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }
  bool isInTransaction() const { return sqlite3_get_autocommit(handle_.get()) == 0; }
  void abandonTransaction() const { sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }
  /// From now on, a statement that finds the file locked waits this long before it fails.
  void waitWhileLocked(std::chrono::milliseconds patience) const {
    sqlite3_busy_timeout(handle_.get(), static_cast<int>(patience.count()));
  }
  void copyTo(const SqliteDatabase& copy) const {
    sqlite3_backup* backup = sqlite3_backup_init(copy.handle_.get(), "main", handle_.get(), "main");
    if (backup == nullptr) copy.check(sqlite3_errcode(copy.handle_.get()));
    sqlite3_backup_step(backup, -1);
    copy.check(sqlite3_backup_finish(backup));
  }
  /// Whether it has run, or else has found the file locked for `patience`.
  bool tryRun(const char* sql, std::chrono::milliseconds patience) const {
    waitWhileLocked(patience);
    const int code = sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr);
    return code != SQLITE_BUSY && check(code) == SQLITE_OK;
  }
  std::int64_t integer(const char* sql) const {
    Statement query(*this, sql);
    return query.step() ? query.integer(0) : 0;
  }
  /// Returns how many rows the last INSERT, UPDATE or DELETE has changed.
  int changedRows() const { return sqlite3_changes(handle_.get()); }
  std::int64_t lastRowId() const { return sqlite3_last_insert_rowid(handle_.get()); }
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(text::cat(role_ == Role::Output ? "database " : "state file ", text::quote(path_), " ", problem));
  }

 private:
  int check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return code;
    const std::string cause = sqlite3_errmsg(handle_.get());
    if (code == SQLITE_BUSY || code == SQLITE_LOCKED) refuse("is in use by another process or topology");
    const bool isMisfit = code == SQLITE_ERROR || code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH;
    if (isMisfit && role_ == Role::Output) refuse("refuses the write: " + cause);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) refuse("is damaged: " + cause);
    if (code == SQLITE_FULL) refuse("cannot be written: the disk is full; the last commit is whole");
    const int system = sqlite3_system_errno(handle_.get());
    refuse(text::cat("cannot be used: ", cause,
                     system != 0 ? " (" + std::generic_category().message(system) + ")" : ""));
  }

  std::string path_;
  Role role_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace teacup
