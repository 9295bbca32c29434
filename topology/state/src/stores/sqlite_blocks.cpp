#include "stores/sqlite_blocks.hpp"

#include <boost/crc.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

namespace teacup {
namespace {

using Statement = SqliteDatabase::Statement;

/// This is FNV-1a. It is part of the format, since a key must stay in its bucket.
std::uint32_t hashOfKey(std::string_view key) {
  std::uint32_t hash = 2'166'136'261;
  for (const char byte : key) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 16'777'619;
  return hash;
}

/// Visits the last change of each key, unless that is a removal.
void forEachLive(std::string_view changes, const EntryVisitor& visit) {
  boost::unordered_flat_map<std::string_view, std::string_view, std::hash<std::string_view>> latest;
  constexpr std::size_t kUsualBytesOfAChange = 32;
  latest.reserve(changes.size() / kUsualBytesOfAChange);
  forEachInBlock(changes, [&](std::string_view key, std::string_view content) { latest[key] = content; });
  for (const auto& [key, content] : latest) {
    if (!content.empty()) visit(key, content);
  }
}

}  // namespace

std::int64_t checksumOf(std::initializer_list<std::string_view> parts, std::int64_t number) {
  boost::crc_32_type crc;
  for (const std::string_view part : parts) crc.process_bytes(part.data(), part.size());
  return static_cast<std::int64_t>(crc.checksum() + static_cast<std::uint64_t>(number));
}

void SqliteBlocks::createTable(const SqliteDatabase& database) {
  database.run(R"(
      CREATE TABLE blocks (id INTEGER PRIMARY KEY, component TEXT NOT NULL, task INTEGER NOT NULL,
                           bucket INTEGER NOT NULL, checksum INTEGER NOT NULL, changes BLOB NOT NULL);
      CREATE INDEX blocks_by_bucket ON blocks (component, task, bucket))");
}

SqliteBlocks::SqliteBlocks(const SqliteDatabase& database) : database_(database) {
  for (Statement row(database, "SELECT component, task, bucket, changes, checksum FROM blocks ORDER BY id");
       row.step();) {
    // A row with a key of another type would still match its checksum, but no load would find it.
    const bool hasItsTypes =
        row.type(0) == SQLITE_TEXT && row.type(1) == SQLITE_INTEGER && row.type(2) == SQLITE_INTEGER;
    const StateOwner owner{row.string(0), static_cast<int>(row.integer(1))};
    const auto bucket = static_cast<int>(row.integer(2));
    const std::int64_t place = std::int64_t{owner.taskIndex} * kBuckets + bucket;
    if (!hasItsTypes || checksumOf({owner.component, row.view(3)}, place) != row.integer(4)) {
      database.refuse("is damaged: a block of entries does not match its checksum");
    }
    buckets_[{owner, bucket}].add(row.view(3));
  }
}

void SqliteBlocks::Bucket::add(std::string_view block) {
  Size& size = first.changes == 0 ? first : later;
  size.bytes += block.size();
  forEachInBlock(block, [&](std::string_view /*key*/, std::string_view /*content*/) { ++size.changes; });
}

std::vector<StateOwner> SqliteBlocks::owners() const {
  std::vector<StateOwner> all;
  for (Statement row(database_, "SELECT DISTINCT component, task FROM blocks"); row.step();) {
    all.push_back({row.string(0), static_cast<int>(row.integer(1))});
  }
  return all;
}

void SqliteBlocks::scan(const StateOwner& owner, const EntryVisitor& visit) const {
  Statement row(database_, "SELECT DISTINCT bucket FROM blocks WHERE component = ? AND task = ?");
  for (row.with(owner.component, owner.taskIndex); row.step();) {
    forEachLive(readBucket(owner, static_cast<int>(row.integer(0))), visit);
  }
}

std::string SqliteBlocks::readBucket(const StateOwner& owner, int bucket) const {
  std::string changes;
  Statement row(database_,
                "SELECT changes FROM blocks WHERE component = ? AND task = ? AND bucket = ? ORDER BY id");
  for (row.with(owner.component, owner.taskIndex, bucket); row.step();) changes += row.view(0);
  return changes;
}

void SqliteBlocks::write(const StateOwner& owner, const EncodedChanges& changes) {
  if (changes.replacesAll()) {
    Statement(database_, "DELETE FROM blocks WHERE component = ? AND task = ?")
        .with(owner.component, owner.taskIndex)
        .step();
    buckets_.erase(buckets_.lower_bound({owner, 0}), buckets_.lower_bound({owner, kBuckets}));
  }
  constexpr std::size_t kLargestBlock = 120 << 10;
  std::array<std::string, kBuckets> blocks;
  changes.forEach([&](std::string_view key, std::string_view content) {
    const std::size_t bucket = hashOfKey(key) % kBuckets;
    appendToBlock(blocks[bucket], key, content);
    if (blocks[bucket].size() < kLargestBlock) return;
    append(owner, static_cast<int>(bucket), blocks[bucket]);
    blocks[bucket].clear();
  });
  for (std::size_t bucket = 0; bucket < blocks.size(); ++bucket) {
    if (!blocks[bucket].empty()) append(owner, static_cast<int>(bucket), std::move(blocks[bucket]));
  }
}

void SqliteBlocks::append(const StateOwner& owner, int bucket, std::string block) {
  Bucket& sizes = buckets_[{owner, bucket}];
  sizes.add(block);
  // Counting the changes as well as their bytes lets removals, which are small, bring a merge about.
  if (sizes.later.bytes >= sizes.first.bytes || sizes.later.changes >= sizes.first.changes) {
    const std::string all = readBucket(owner, bucket) + block;
    block.clear();
    forEachLive(all, [&](std::string_view key, std::string_view content) { appendToBlock(block, key, content); });
    Statement(database_, "DELETE FROM blocks WHERE component = ? AND task = ? AND bucket = ?")
        .with(owner.component, owner.taskIndex, bucket)
        .step();
    sizes = Bucket();
    sizes.add(block);
  }
  if (block.empty()) return;
  const std::int64_t checksum =
      checksumOf({owner.component, block}, std::int64_t{owner.taskIndex} * kBuckets + bucket);
  Statement(database_, "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?)")
      .with(owner.component, owner.taskIndex, bucket, checksum,
            std::span(reinterpret_cast<const std::uint8_t*>(block.data()), block.size()))
      .step();
}

}  // namespace teacup
