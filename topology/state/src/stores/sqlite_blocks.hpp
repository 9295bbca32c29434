#pragma once

#include <array>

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
class SqliteBlocks {
 public:
  static void createTable(const SqliteDatabase& database);
  /// Throws teacup::Error if any block is damaged.
  explicit SqliteBlocks(const SqliteDatabase& database);

  std::vector<StateOwner> owners() const;
  void scan(const StateOwner& owner, const EntryVisitor& visit) const;
  /// Call it inside a transaction.
  void write(const StateOwner& owner, const EncodedChanges& changes);

 private:
  static constexpr int kBuckets = 256;

  struct Size {
    std::size_t bytes = 0;
    std::size_t changes = 0;
  };
  /// These sizes only decide when to merge, so it does no harm if a commit that failed has left them wrong.
  struct Bucket {
    void add(std::string_view block);

    Size first;
    Size later;
  };

  void append(const StateOwner& owner, int bucket, std::string block);
  std::string readBucket(const StateOwner& owner, int bucket) const;

  const SqliteDatabase& database_;
  std::map<std::pair<StateOwner, int>, Bucket> buckets_;
};

/// SQLite notices damage to its structure, but not to the content of a row.
std::int64_t checksumOf(std::initializer_list<std::string_view> parts, std::int64_t number);

}  // namespace teacup
