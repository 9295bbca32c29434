#include <filesystem>

#include "state/state_store.hpp"
#include "stores/sqlite_blocks.hpp"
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

  // The migration of an old file is committed only with the first change, so a program that is refused leaves it as
  // it was.
  Commit open() override {
    if (lock_) database_->refuse("is in use by another process or topology");
    try {
      database_.emplace(path_, SqliteDatabase::Role::State);
      lock_ = WriterLock::tryToTake(address());
      if (!lock_) database_->refuse("is in use by another process or topology");
      database_->waitWhileLocked(kPatienceAtOpen);
      database_->run("PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
      verifyLength(*database_);
      Commit last = readLastCommit();
      database_->waitWhileLocked(kPatienceAtCommit);
      return last;
    } catch (...) {
      close();
      throw;
    }
  }

  // A reader holds the job's commits up, so it only copies the pages, and then reads its own copy.
  Commit openToRead() override {
    if (lock_) database_->refuse("is open for a job: read it through a provider of its own");
    database_.emplace(path_, SqliteDatabase::Role::CopyOfState);
    if (std::error_code unknown; std::filesystem::exists(path_, unknown)) {
      const SqliteDatabase original(path_, SqliteDatabase::Role::State);
      original.waitWhileLocked(kPatienceAtCommit);
      original.run("BEGIN; SELECT count(*) FROM sqlite_master");
      verifyLength(original);
      original.copyTo(*database_);
    }
    database_->run("BEGIN");
    return readLastCommit();
  }

  void close() override {
    blocks_.reset();
    database_.reset();
    lock_.reset();
  }

  std::vector<StateOwner> owners() override { return blocks().owners(); }
  void scan(const StateOwner& owner, const EntryVisitor& visit) override { blocks().scan(owner, visit); }

  void store(const Commit& commit, const StoreChanges& changes) override {
    if (!database_->isInTransaction()) database_->run("BEGIN IMMEDIATE");
    try {
      for (const auto& [owner, changed] : changes) blocks().write(owner, changed);
      Statement(*database_, "UPDATE checkpoint SET txid = ?").with(commit.txid).step();
      database_->run("DELETE FROM components");
      Statement component(*database_, "INSERT INTO components VALUES (?, ?)");
      for (const auto& [id, tasks] : commit.shape) component.with(id, tasks).step();
      database_->run("COMMIT");
    } catch (...) {
      blocks_.reset();
      database_->abandonTransaction();
      throw;
    }
  }

 private:
  using Statement = SqliteDatabase::Statement;
  static constexpr std::int64_t kApplicationId = 0x54435550;  // "TCUP"
  static constexpr std::int64_t kVersion = 2;
  static constexpr std::chrono::seconds kPatienceAtOpen{5};
  static constexpr std::chrono::seconds kPatienceAtCommit{60};

  SqliteBlocks& blocks() { return blocks_ ? *blocks_ : blocks_.emplace(*database_); }

  Commit readLastCommit() {
    if (database_->integer("SELECT count(*) FROM sqlite_master") == 0) create();
    verify();
    if (database_->integer("PRAGMA user_version") == 1) {
      migrateVersion1();
    } else {
      blocks_.emplace(*database_);
      database_->run("COMMIT");
    }
    Commit last{database_->integer("SELECT txid FROM checkpoint")};
    for (Statement row(*database_, "SELECT id, tasks FROM components"); row.step();) {
      last.shape[row.string(0)] = static_cast<int>(row.integer(1));
    }
    return last;
  }

  void create() const {
    database_->run(text::cat("PRAGMA application_id = ", kApplicationId, "; PRAGMA user_version = ", kVersion, R"(;
        CREATE TABLE checkpoint (txid INTEGER NOT NULL);
        INSERT INTO checkpoint VALUES (-1);
        CREATE TABLE components (id TEXT PRIMARY KEY, tasks INTEGER NOT NULL))"));
    SqliteBlocks::createTable(*database_);
  }

  // Version 1 has a row for each entry.
  void migrateVersion1() {
    StoreChanges entries;
    for (Statement row(*database_, "SELECT component, task, key, value, checksum FROM entries"); row.step();) {
      if (checksumOf({row.view(0), row.view(2), row.view(3)}, row.integer(1)) != row.integer(4)) {
        database_->refuse("is damaged: an entry does not match its checksum");
      }
      entries[{row.string(0), static_cast<int>(row.integer(1))}].addEncoded(row.view(2), row.view(3));
    }
    database_->run(text::cat("DROP TABLE entries; PRAGMA user_version = ", kVersion));
    SqliteBlocks::createTable(*database_);
    blocks_.emplace(*database_);
    for (const auto& [owner, changes] : entries) blocks_->write(owner, changes);
  }

  // SQLite takes a file of one byte for an empty one, and fills a last page that is cut short with zeros.
  void verifyLength(const SqliteDatabase& database) const {
    std::error_code unknown;
    const std::uintmax_t bytes = std::filesystem::file_size(path_, unknown);
    if (!unknown && bytes % static_cast<std::uintmax_t>(database.integer("PRAGMA page_size")) != 0) {
      database.refuse(text::cat("is damaged: it is cut short, at ", text::count(bytes, "byte")));
    }
  }

  void verify() const {
    if (database_->integer("PRAGMA application_id") != kApplicationId) {
      database_->refuse("is a database, but not one of Teacup's");
    }
    if (const std::int64_t version = database_->integer("PRAGMA user_version"); version > kVersion) {
      database_->refuse(
          text::cat("has format version ", version, ", but this Teacup reads up to version ", kVersion));
    }
    if (Statement check(*database_, "PRAGMA integrity_check(1)"); !check.step() || check.string(0) != "ok") {
      database_->refuse("is damaged: " + check.string(0));
    }
  }

  std::string path_;
  std::unique_ptr<WriterLock> lock_;
  std::optional<SqliteDatabase> database_;
  std::optional<SqliteBlocks> blocks_;
};

}  // namespace

std::shared_ptr<StateProvider> sqliteStateProvider(std::string path) {
  return std::make_shared<SqliteStore>(std::move(path));
}

}  // namespace teacup
