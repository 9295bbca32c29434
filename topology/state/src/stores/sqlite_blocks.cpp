#include "stores/sqlite_blocks.hpp"

#include <boost/crc.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <array>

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
                           bucket INTEGER NOT NULL, checksum INTEGER NOT NULL, changes BLOB NOT NULL))");
}

SqliteBlocks::SqliteBlocks(const SqliteDatabase& database)
    : database_(database),
      select_(database, "SELECT changes FROM blocks WHERE id = ?"),
      insert_(database, "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?)"),
      delete_(database, "DELETE FROM blocks WHERE id = ?") {
  for (Statement row(database, "SELECT component, task, bucket, changes, checksum, id FROM blocks ORDER BY id");
       row.step();) {
    const StateOwner owner{row.string(0), static_cast<int>(row.integer(1))};
    const auto bucket = static_cast<int>(row.integer(2));
    const std::int64_t place = std::int64_t{owner.taskIndex} * kBuckets + bucket;
    if (checksumOf({owner.component, row.view(3)}, place) != row.integer(4)) {
      database.refuse("is damaged: a block of entries does not match its checksum");
    }
    owners_[owner][bucket].rows.push_back(row.integer(5));
    owners_[owner][bucket].count(row.view(3));
  }
}

void SqliteBlocks::Bucket::count(std::string_view block) {
  Size& size = first.changes == 0 ? first : later;
  size.bytes += block.size();
  forEachInBlock(block, [&](std::string_view /*key*/, std::string_view /*content*/) { ++size.changes; });
}

std::vector<StateOwner> SqliteBlocks::owners() const {
  std::vector<StateOwner> all;
  all.reserve(owners_.size());
  for (const auto& entry : owners_) all.push_back(entry.first);
  return all;
}

void SqliteBlocks::scan(const StateOwner& owner, const EntryVisitor& visit) {
  const auto buckets = owners_.find(owner);
  if (buckets == owners_.end()) return;
  for (const auto& [number, bucket] : buckets->second) forEachLive(read(bucket), visit);
}

std::string SqliteBlocks::read(const Bucket& bucket) {
  std::string changes;
  for (const std::int64_t row : bucket.rows) {
    for (select_.with(row); select_.step();) changes += select_.view(0);
  }
  return changes;
}

void SqliteBlocks::clear(Bucket& bucket) {
  for (const std::int64_t row : bucket.rows) delete_.with(row).step();
  bucket = Bucket();
}

void SqliteBlocks::write(const StateOwner& owner, const EncodedChanges& changes) {
  if (changes.replacesAll()) {
    for (auto& [number, bucket] : owners_[owner]) clear(bucket);
    owners_.erase(owner);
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

void SqliteBlocks::append(const StateOwner& owner, int number, std::string block) {
  Bucket& bucket = owners_[owner][number];
  bucket.count(block);
  // Counting the changes as well as their bytes lets removals, which are small, bring a merge about.
  if (bucket.later.bytes >= bucket.first.bytes || bucket.later.changes >= bucket.first.changes) {
    const std::string all = read(bucket) + block;
    block.clear();
    forEachLive(all, [&](std::string_view key, std::string_view content) { appendToBlock(block, key, content); });
    clear(bucket);
    bucket.count(block);
  }
  if (block.empty()) return;
  const std::int64_t checksum =
      checksumOf({owner.component, block}, std::int64_t{owner.taskIndex} * kBuckets + number);
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(block.data()), block.size());
  insert_.with(owner.component, owner.taskIndex, number, checksum, bytes).step();
  bucket.rows.push_back(database_.lastRowId());
}

}  // namespace teacup
