#include <boost/crc.hpp>

#include <filesystem>

#include "state/sqlite_database.hpp"
#include "state/state_store.hpp"
#include "stores/writer_lock.hpp"

namespace teacup {
namespace {

/// docs/formats.md describes the format. The file has a rollback journal and no write-ahead log, so that between
/// two commits the one file is the whole state, even after a kill.
class SqliteStore final : public StateStore {
 public:
  explicit SqliteStore(std::string path) : path_(std::move(path)) {}

  Reach reach() const override { return Reach::Machine; }
  bool isDurable() const override { return true; }
  std::string address() const override {
    std::error_code reportedByOpen;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path_, reportedByOpen), reportedByOpen);
  }

  Commit open() override {
    auto database = std::make_unique<SqliteDatabase>(path_, SqliteDatabase::Role::State);
    std::optional<WriterLock> lock = WriterLock::tryToTake(address());
    if (!lock) database->refuse("is in use by another process or topology");
    database->waitWhileLocked(kPatienceAtOpen);
    database->run("PRAGMA synchronous = FULL; PRAGMA cache_size = -32768; BEGIN IMMEDIATE");
    verifyLength(*database);
    const Commit last = readLastCommit(*database);
    database->run("COMMIT");
    database->waitWhileLocked(kPatienceAtCommit);
    database_ = std::move(database);
    lock_.emplace(std::move(*lock));
    return last;
  }

  // A reader holds the job's commits up, so it only copies the pages, and then reads its own copy.
  Commit openToRead() override {
    auto copy = std::make_unique<SqliteDatabase>(path_, SqliteDatabase::Role::CopyOfState);
    if (std::error_code unknown; std::filesystem::exists(path_, unknown)) {
      const SqliteDatabase original(path_, SqliteDatabase::Role::State);
      original.waitWhileLocked(kPatienceAtCommit);
      original.run("BEGIN; SELECT count(*) FROM sqlite_master");
      verifyLength(original);
      original.copyTo(*copy);
    }
    const Commit last = readLastCommit(*copy);
    database_ = std::move(copy);
    return last;
  }

  void close() override {
    database_.reset();
    lock_.reset();
  }

  std::vector<StateOwner> owners() override {
    std::vector<StateOwner> all;
    for (Statement row(*database_, "SELECT DISTINCT component, task FROM entries"); row.step();) {
      all.push_back({row.string(0), static_cast<int>(row.integer(1))});
    }
    return all;
  }

  void scan(const StateOwner& owner, const EntryVisitor& visit) override {
    Statement row(*database_, "SELECT key, value FROM entries WHERE component = ? AND task = ?");
    for (row.with(owner.component, owner.taskIndex); row.step();) visit(row.view(0), row.view(1));
  }

  void store(const Commit& commit, const StoreChanges& changes) override {
    database_->run("BEGIN IMMEDIATE");
    try {
      for (const auto& [owner, changed] : changes) write(owner, changed);
      database_->run(text::cat("PRAGMA user_version = ", kVersion, "; DELETE FROM components"));
      Statement(*database_, "UPDATE checkpoint SET txid = ?").with(commit.txid).step();
      Statement component(*database_, "INSERT INTO components VALUES (?, ?)");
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
  /// Version 1 has the same tables, and each of its entries is a valid entry of version 2.
  static constexpr std::int64_t kVersion = 2;
  static constexpr std::chrono::seconds kPatienceAtOpen{5};
  static constexpr std::chrono::seconds kPatienceAtCommit{60};

  // SQLite notices damage to its structure, but not to the content of a row.
  static std::int64_t checksum(std::string_view component, std::int64_t task, std::string_view key,
                               std::string_view content) {
    boost::crc_32_type crc;
    for (const std::string_view part : {component, key, content}) crc.process_bytes(part.data(), part.size());
    return static_cast<std::int64_t>(crc.checksum() + static_cast<std::uint64_t>(task));
  }

  static Commit readLastCommit(const SqliteDatabase& database) {
    if (database.integer("SELECT count(*) FROM sqlite_master") == 0) create(database);
    verify(database);
    Commit last{database.integer("SELECT txid FROM checkpoint")};
    for (Statement row(database, "SELECT id, tasks FROM components"); row.step();) {
      last.shape[row.string(0)] = static_cast<int>(row.integer(1));
    }
    return last;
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
    if (!unknown && bytes % static_cast<std::uintmax_t>(database.integer("PRAGMA page_size")) != 0) {
      database.refuse(text::cat("is damaged: it is cut short, at ", text::count(bytes, "byte")));
    }
  }

  static void verify(const SqliteDatabase& database) {
    if (database.integer("PRAGMA application_id") != kApplicationId) {
      database.refuse("is a database, but not one of Teacup's");
    }
    if (const std::int64_t version = database.integer("PRAGMA user_version"); version > kVersion) {
      database.refuse(
          text::cat("has format version ", version, ", but this Teacup reads up to version ", kVersion));
    }
    if (Statement check(database, "PRAGMA integrity_check(1)"); !check.step() || check.string(0) != "ok") {
      database.refuse("is damaged: " + check.string(0));
    }
    for (Statement row(database, "SELECT component, task, key, value, checksum FROM entries"); row.step();) {
      // A row with a key of another type would still match its checksum, but no load would find it.
      if (row.type(0) != SQLITE_TEXT || row.type(1) != SQLITE_INTEGER || row.type(2) != SQLITE_BLOB) {
        database.refuse("is damaged: an entry has a key of the wrong type");
      }
      if (checksum(row.view(0), row.integer(1), row.view(2), row.view(3)) != row.integer(4)) {
        database.refuse("is damaged: an entry does not match its checksum");
      }
    }
  }

  void write(const StateOwner& owner, const EncodedChanges& changes) {
    if (changes.replacesAll()) {
      Statement(*database_, "DELETE FROM entries WHERE component = ? AND task = ?")
          .with(owner.component, owner.taskIndex)
          .step();
    }
    // Changes are written in the table's order, which visits each page once for each slice of them.
    constexpr std::size_t kSlice = 1 << 20;
    std::vector<Change> slice;
    changes.forEach([&](std::string_view key, std::string_view content) {
      slice.emplace_back(key, content);
      if (slice.size() == kSlice) writeSlice(owner, slice);
    });
    writeSlice(owner, slice);
  }

  using Change = std::pair<std::string_view, std::string_view>;
  void writeSlice(const StateOwner& owner, std::vector<Change>& slice) {
    std::ranges::stable_sort(slice, {}, &Change::first);
    Statement put(*database_, "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)");
    Statement remove(*database_, "DELETE FROM entries WHERE component = ? AND task = ? AND key = ?");
    const auto blob = [](std::string_view bytes) {
      return std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    };
    for (const auto& [key, content] : slice) {
      if (content.empty()) {
        remove.with(owner.component, owner.taskIndex, blob(key)).step();
      } else {
        const std::int64_t sum = checksum(owner.component, owner.taskIndex, key, content);
        put.with(owner.component, owner.taskIndex, blob(key), blob(content), sum).step();
      }
    }
    slice.clear();
  }

  std::string path_;
  std::optional<WriterLock> lock_;
  std::unique_ptr<SqliteDatabase> database_;
};

}  // namespace

std::shared_ptr<StateProvider> sqliteStateProvider(std::string path) {
  return std::make_shared<SqliteStore>(std::move(path));
}

}  // namespace teacup
