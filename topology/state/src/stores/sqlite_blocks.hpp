#pragma once

#include "state/sqlite_database.hpp"
#include "state/stored_entry.hpp"

namespace teacup {

/// Keeps the entries of a state file in its table `blocks`. A row for each entry would cost microseconds for each
/// change, and again at each restart, so a row holds a block of changes.
///
/// The keys of each owner are spread over buckets by a hash. A commit appends a block to each bucket that has
/// changes, and a later change of a key outdates the earlier ones. Once a bucket's later blocks are as large as its
/// first, all are merged into one. So a commit costs as much as its changes on average, the file stays within about
/// twice its live entries, and no more than a bucket is ever in memory.
///
/// This object knows which rows each bucket has, since an index in the file would cost a commit a page for each
/// bucket. So after a transaction that has failed, it must be made anew.
class SqliteBlocks {
 public:
  static void createTable(const SqliteDatabase& database);
  /// Throws teacup::Error if any block is damaged.
  explicit SqliteBlocks(const SqliteDatabase& database);

  std::vector<StateOwner> owners() const;
  void scan(const StateOwner& owner, const EntryVisitor& visit);
  /// Call it inside a transaction.
  void write(const StateOwner& owner, const EncodedChanges& changes);

 private:
  static constexpr int kBuckets = 256;

  struct Size {
    std::size_t bytes = 0;
    std::size_t changes = 0;
  };
  struct Bucket {
    void count(std::string_view block);

    std::vector<std::int64_t> rows;
    Size first;
    Size later;
  };
  using Buckets = std::map<int, Bucket>;

  void append(const StateOwner& owner, int number, std::string block);
  std::string read(const Bucket& bucket);
  void clear(Bucket& bucket);

  const SqliteDatabase& database_;
  SqliteDatabase::Statement select_;
  SqliteDatabase::Statement insert_;
  SqliteDatabase::Statement delete_;
  std::map<StateOwner, Buckets> owners_;
};

/// SQLite notices damage to its structure, but not to the content of a row.
std::int64_t checksumOf(std::initializer_list<std::string_view> parts, std::int64_t number);

}  // namespace teacup
