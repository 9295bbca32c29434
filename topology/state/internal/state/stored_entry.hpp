#pragma once

#include <teacup/state/state_provider.hpp>

// An entry of state as it travels to a provider and rests there. docs/formats.md describes the bytes.
namespace teacup {

/// Says under which inputs an entry was written, and so which task it belongs to when the number of tasks changes.
struct KeyGroup {
  enum class Kind : std::uint8_t {
    /// It was written outside any input, or before Teacup kept track.
    Unknown,
    /// A fields grouping gave all of those inputs the same hash.
    Hashed,
    /// The inputs had different hashes, or would not all go to one task.
    Several,
  };

  static KeyGroup hashed(std::int32_t hash) { return {hash, Kind::Hashed}; }
  bool isHashed() const { return kind == Kind::Hashed; }
  bool operator==(const KeyGroup&) const = default;

  std::int32_t hash = 0;
  Kind kind = Kind::Unknown;
};

struct StoredEntry {
  /// Decodes what EncodedChanges has encoded. Damaged bytes throw teacup::Error.
  static StoredEntry decode(std::string_view key, std::string_view content);

  Value key;
  Value value;
  KeyGroup group = {};
  /// The time is in milliseconds on the cluster's clock.
  std::optional<std::int64_t> expiresAt = {};
};

/// Is given an entry's encoded key and content. Among changes, an empty content stands for a removal.
using EntryVisitor = std::function<void(std::string_view key, std::string_view content)>;

/// A block is a run of encoded changes.
void appendToBlock(std::string& block, std::string_view key, std::string_view content);
void forEachInBlock(std::string_view block, const EntryVisitor& visit);

/// The changes of one table, of which no two have the same key. Each is encoded once, into blocks that the message
/// to the coordinator and the provider's commit then share.
class EncodedChanges {
 public:
  EncodedChanges() = default;
  /// Takes what toValue() has returned.
  explicit EncodedChanges(const Value& blocks, bool replacesAll = false)
      : blocks_(blocks.asList()), replacesAll_(replacesAll) {}
  /// Returns changes that first remove all of the table's entries.
  static EncodedChanges replacingAll() { return EncodedChanges(ValueList(), true); }

  void put(const Value& key, const Value& value, KeyGroup group = {}, std::optional<std::int64_t> expiresAt = {});
  void put(const StoredEntry& entry) { put(entry.key, entry.value, entry.group, entry.expiresAt); }
  void remove(const Value& key);
  void addEncoded(std::string_view key, std::string_view content);

  bool replacesAll() const { return replacesAll_; }
  bool empty() const { return blocks_.empty() && open_.empty(); }
  /// The views stay valid for as long as this object is unchanged.
  void forEach(const EntryVisitor& visit) const;
  /// Returns the puts and removals for a message, and leaves this object empty.
  Value toValue();

 private:
  void closeBlock();

  ValueList blocks_;
  std::string open_;
  std::string key_;
  std::string content_;
  bool replacesAll_ = false;
};

/// Holds the changes of one commit.
using StoreChanges = std::map<StateOwner, EncodedChanges>;

}  // namespace teacup
