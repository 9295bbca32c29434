#include <teacup/state/state_provider.hpp>
#include <teacup/values/json.hpp>

#include <boost/crc.hpp>

#include <filesystem>

#include "state/sqlite_database.hpp"

namespace teacup {
namespace {

/// docs/state.md describes the format.
class SqliteProvider final : public StateProvider {
 public:
  explicit SqliteProvider(std::string path) : path_(std::move(path)) {}

  Reach reach() const override { return Reach::Machine; }
  bool isDurable() const override { return true; }

  Commit open() override {
    auto database = std::make_unique<SqliteDatabase>(path_, SqliteDatabase::Role::State);
    database->run(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536; BEGIN EXCLUSIVE");
    verifyLength(*database);
    if (database->integer("SELECT count(*) FROM sqlite_master") == 0) create(*database);
    verify(*database);
    Commit last{database->integer("SELECT txid FROM checkpoint")};
    for (Statement row(*database, "SELECT id, tasks FROM components"); row.step();)
      last.shape[row.string(0)] = static_cast<int>(row.integer(1));
    database->run("COMMIT");
    database_ = std::move(database);
    return last;
  }

  void close() override { database_.reset(); }

  void load(const StateOwner& owner, const std::function<void(Value, Value)>& add) override {
    Statement row(*database_, "SELECT key, value, checksum FROM entries WHERE component = ? AND task = ?");
    for (row.with(owner.component, owner.taskIndex); row.step();)
      add(parseCbor(row.bytes(0)), parseCbor(row.bytes(1)));
  }

  void commit(const Commit& commit, const StateChanges& changes) override {
    database_->run("BEGIN");
    try {
      for (const auto& [owner, changed] : changes) write(owner, changed);
      Statement(*database_, "UPDATE checkpoint SET txid = ?").with(commit.txid).step();
      Statement component(*database_, "INSERT OR IGNORE INTO components VALUES (?, ?)");
      for (const auto& [id, tasks] : commit.shape) component.with(id, tasks).step();
      database_->run("COMMIT");
    } catch (...) {
      database_->abandonTransaction();
      throw;
    }
  }

 private:
  using Statement = SqliteDatabase::Statement;
  static constexpr std::int64_t kApplicationId = 0x54435550;  // "TCUP"
  static constexpr std::int64_t kVersion = 1;

  // SQLite notices damage to its structure, but not to the content of a row.
  static std::int64_t checksum(const StateOwner& owner, std::span<const std::uint8_t> key,
                               std::span<const std::uint8_t> value) {
    boost::crc_32_type crc;
    crc.process_bytes(owner.component.data(), owner.component.size());
    crc.process_bytes(key.data(), key.size());
    crc.process_bytes(value.data(), value.size());
    return std::int64_t{crc.checksum()} + owner.taskIndex;
  }

  static void create(const SqliteDatabase& database) {
    database.run(text::cat("PRAGMA application_id = ", kApplicationId, "; PRAGMA user_version = ", kVersion, R"(;
        CREATE TABLE checkpoint (txid INTEGER NOT NULL);
        INSERT INTO checkpoint VALUES (-1);
        CREATE TABLE components (id TEXT PRIMARY KEY, tasks INTEGER NOT NULL);
        CREATE TABLE entries (component TEXT, task INTEGER, key BLOB, value BLOB NOT NULL, checksum INTEGER NOT NULL,
                              PRIMARY KEY (component, task, key)) WITHOUT ROWID)"));
  }

  // SQLite takes a file of one byte for an empty one, and fills a last page that is cut short with zeros.
  void verifyLength(const SqliteDatabase& database) const {
    std::error_code unknown;
    const std::uintmax_t bytes = std::filesystem::file_size(path_, unknown);
    if (!unknown && bytes % static_cast<std::uintmax_t>(database.integer("PRAGMA page_size")) != 0)
      database.refuse(text::cat("is damaged: it is cut short, at ", text::count(bytes, "byte")));
  }

  static void verify(const SqliteDatabase& database) {
    if (database.integer("PRAGMA application_id") != kApplicationId)
      database.refuse("is a database, but not one of Teacup's");
    if (const std::int64_t version = database.integer("PRAGMA user_version"); version > kVersion) {
      database.refuse(
          text::cat("has format version ", version, ", but this Teacup reads up to version ", kVersion));
    }
    if (Statement check(database, "PRAGMA integrity_check(1)"); !check.step() || check.string(0) != "ok")
      database.refuse("is damaged: " + check.string(0));
    // A row with a key of another type would still match its checksum, but no load would find it.
    if (database.integer("SELECT count(*) FROM entries WHERE typeof(component) != 'text' OR typeof(task) != "
                         "'integer' OR typeof(key) != 'blob'") != 0)
      database.refuse("is damaged: an entry has a key of the wrong type");
    for (Statement row(database, "SELECT component, task, key, value, checksum FROM entries"); row.step();) {
      if (checksum({row.string(0), static_cast<int>(row.integer(1))}, row.bytes(2), row.bytes(3)) !=
          row.integer(4)) {
        database.refuse("is damaged: an entry does not match its checksum");
      }
    }
  }

  void write(const StateOwner& owner, const std::vector<StateChange>& changes) {
    std::vector<std::pair<Bytes, const StateChange*>> sorted;  // In the table's order, which visits each page once.
    sorted.reserve(changes.size());
    for (const StateChange& change : changes) sorted.emplace_back(toCbor(change.key), &change);
    std::ranges::sort(sorted, [](const auto& a, const auto& b) {
      return std::ranges::lexicographical_compare(a.first, b.first);
    });
    Statement put(*database_, "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)");
    Statement remove(*database_, "DELETE FROM entries WHERE component = ? AND task = ? AND key = ?");
    for (const auto& [key, change] : sorted) {
      if (const std::optional<Value>& value = change->value) {
        const Bytes encoded = toCbor(*value);
        put.with(owner.component, owner.taskIndex, key, encoded, checksum(owner, key, encoded)).step();
      } else {
        remove.with(owner.component, owner.taskIndex, key).step();
      }
    }
  }

  std::string path_;
  std::unique_ptr<SqliteDatabase> database_;
};

}  // namespace

std::shared_ptr<StateProvider> sqliteStateProvider(std::string path) {
  return std::make_shared<SqliteProvider>(std::move(path));
}

}  // namespace teacup
