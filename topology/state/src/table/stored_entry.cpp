#include "state/stored_entry.hpp"

#include <teacup/errors.hpp>

#include "table/quick_cbor.hpp"

namespace teacup {
namespace {

/// No CBOR starts with this byte. After it come the flags, the hash and the time of expiry, and then the value.
constexpr char kHasPrefix = '\xFF';
constexpr std::uint8_t kGroupBits = 3;
constexpr std::uint8_t kExpiresBit = 4;
/// In a block, a length below this is one byte. A greater one follows this byte.
constexpr std::uint8_t kLongLength = 255;
constexpr std::size_t kBlockBytes = std::size_t{1} << 20;

template <class Number>
void appendFixed(std::string& to, Number number) {
  to.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
Number takeFixed(std::string_view& from) {
  Number number{};
  if (from.size() < sizeof number) throw Error("an entry of the state is damaged");
  std::memcpy(&number, from.data(), sizeof number);
  from.remove_prefix(sizeof number);
  return number;
}

void appendPiece(std::string& block, std::string_view piece) {
  block.push_back(static_cast<char>(std::min<std::size_t>(piece.size(), kLongLength)));
  if (piece.size() >= kLongLength) appendFixed<std::uint64_t>(block, piece.size());
  block += piece;
}

std::string_view takePiece(std::string_view& block) {
  std::uint64_t length = takeFixed<std::uint8_t>(block);
  if (length == kLongLength) length = takeFixed<std::uint64_t>(block);
  const std::string_view piece = block.substr(0, length);
  block.remove_prefix(piece.size());
  return piece;
}

}  // namespace

void appendToBlock(std::string& block, std::string_view key, std::string_view content) {
  appendPiece(block, key);
  appendPiece(block, content);
}

void forEachInBlock(std::string_view block, const EntryVisitor& visit) {
  while (!block.empty()) {
    const std::string_view key = takePiece(block);
    const std::string_view content = takePiece(block);
    visit(key, content);
  }
}

StoredEntry StoredEntry::decode(std::string_view key, std::string_view content) {
  StoredEntry entry{readCbor(key), {}};
  if (content.starts_with(kHasPrefix)) {
    content.remove_prefix(1);
    const auto flags = takeFixed<std::uint8_t>(content);
    entry.group.kind = static_cast<KeyGroup::Kind>(flags & kGroupBits);
    if (entry.group.isHashed()) entry.group.hash = takeFixed<std::int32_t>(content);
    if ((flags & kExpiresBit) != 0) entry.expiresAt = takeFixed<std::int64_t>(content);
  }
  entry.value = readCbor(content);
  return entry;
}

void EncodedChanges::put(const Value& key, const Value& value, KeyGroup group,
                         std::optional<std::int64_t> expiresAt) {
  key_.clear();
  appendCbor(key_, key);
  content_.clear();
  const int flags = static_cast<int>(group.kind) | (expiresAt ? kExpiresBit : 0);
  if (flags != 0) {
    content_.push_back(kHasPrefix);
    content_.push_back(static_cast<char>(flags));
    if (group.isHashed()) appendFixed(content_, group.hash);
    if (expiresAt) appendFixed(content_, *expiresAt);
  }
  appendCbor(content_, value);
  addEncoded(key_, content_);
}

void EncodedChanges::remove(const Value& key) {
  key_.clear();
  appendCbor(key_, key);
  addEncoded(key_, "");
}

void EncodedChanges::addEncoded(std::string_view key, std::string_view content) {
  appendToBlock(open_, key, content);
  if (open_.size() >= kBlockBytes) closeBlock();
}

void EncodedChanges::closeBlock() {
  if (open_.empty()) return;
  blocks_.emplace_back(open_);
  open_.clear();
}

void EncodedChanges::forEach(const EntryVisitor& visit) const {
  for (const Value& block : blocks_) forEachInBlock(block.asString(), visit);
  forEachInBlock(open_, visit);
}

Value EncodedChanges::toValue() {
  closeBlock();
  Value blocks(std::move(blocks_));
  *this = EncodedChanges();
  return blocks;
}

}  // namespace teacup
