#include "state/state_store.hpp"

#include <set>
#include <unordered_map>

#include "table/quick_cbor.hpp"

namespace teacup {
namespace {

/// Presents a user's provider as a store. The provider gets each key and value as the component has put them. An
/// entry's group and time of expiry go under the same key to a second owner, as [kind, hash, time].
class ProviderAsStore final : public StateStore {
 public:
  explicit ProviderAsStore(std::shared_ptr<StateProvider> provider) : provider_(std::move(provider)) {}

  Reach reach() const override { return provider_->reach(); }
  bool isDurable() const override { return provider_->isDurable(); }
  Commit open() override {
    Commit last = provider_->open();
    shape_ = last.shape;
    return last;
  }
  void close() override { provider_->close(); }

  std::vector<StateOwner> owners() override {
    std::vector<StateOwner> all;
    for (const auto& [component, tasks] : shape_) {
      for (int index = 0; index < tasks; ++index) {
        all.push_back({component, index});
        all.push_back(runtimeOwner({component, index}));
      }
    }
    return all;
  }

  void scan(const StateOwner& owner, const EntryVisitor& visit) override {
    std::unordered_map<Value, Value> notes;
    provider_->load(notesOwner(owner),
                    [&](Value key, Value note) { notes.emplace(std::move(key), std::move(note)); });
    if (!notes.empty()) noted_.insert(owner);
    EncodedChanges entries;
    provider_->load(owner, [&](Value key, Value value) {
      StoredEntry entry{std::move(key), std::move(value)};
      if (const auto note = notes.find(entry.key); note != notes.end()) readNote(note->second.asList(), entry);
      entries.put(entry);
    });
    entries.forEach(visit);
  }

  void store(const Commit& commit, const StoreChanges& changes) override {
    StateChanges all;
    for (const auto& [owner, changed] : changes) decode(owner, changed, all);
    provider_->commit(commit, all);
    shape_ = commit.shape;
  }

 private:
  static StateOwner notesOwner(const StateOwner& owner) { return {"$notes:" + owner.component, owner.taskIndex}; }

  static std::optional<Value> noteOf(const StoredEntry& entry) {
    if (entry.group == KeyGroup() && !entry.expiresAt) return std::nullopt;
    const Value expiresAt = entry.expiresAt ? Value(*entry.expiresAt) : Value();
    return Value::list({static_cast<int>(entry.group.kind), entry.group.hash, expiresAt});
  }
  static void readNote(const ValueList& note, StoredEntry& entry) {
    entry.group.kind = static_cast<KeyGroup::Kind>(note.at(0).asLong());
    entry.group.hash = static_cast<std::int32_t>(note.at(1).asLong());
    if (!note.at(2).isNull()) entry.expiresAt = note[2].asLong();
  }

  void decode(const StateOwner& owner, const EncodedChanges& changed, StateChanges& all) {
    const auto add = [&](const Value& key, std::optional<Value> value, std::optional<Value> note) {
      all[owner].push_back({key, std::move(value)});
      if (note) noted_.insert(owner);
      if (noted_.contains(owner)) all[notesOwner(owner)].push_back({key, std::move(note)});
    };
    std::set<Value> replaced;
    if (changed.replacesAll()) {
      scan(owner, [&](std::string_view key, std::string_view /*content*/) { replaced.insert(readCbor(key)); });
    }
    changed.forEach([&](std::string_view key, std::string_view content) {
      if (content.empty()) {
        add(readCbor(key), std::nullopt, std::nullopt);
        return;
      }
      const StoredEntry entry = StoredEntry::decode(key, content);
      replaced.erase(entry.key);
      add(entry.key, entry.value, noteOf(entry));
    });
    for (const Value& key : replaced) add(key, std::nullopt, std::nullopt);
  }

  std::shared_ptr<StateProvider> provider_;
  Shape shape_;
  /// These owners may have notes, so each change of theirs must bring its note up to date.
  std::set<StateOwner> noted_;
};

}  // namespace

void StateStore::load(const StateOwner& owner, const std::function<void(Value, Value)>& add) {
  scan(owner, [&](std::string_view key, std::string_view content) {
    StoredEntry entry = StoredEntry::decode(key, content);
    add(std::move(entry.key), std::move(entry.value));
  });
}

void StateStore::commit(const Commit& commit, const StateChanges& changes) {
  StoreChanges encoded;
  for (const auto& [owner, changed] : changes) {
    for (const auto& [key, value] : changed) {
      if (value) {
        encoded[owner].put(key, *value);
      } else {
        encoded[owner].remove(key);
      }
    }
  }
  store(commit, encoded);
}

std::shared_ptr<StateStore> storeOf(const std::shared_ptr<StateProvider>& provider) {
  std::shared_ptr<StateStore> store = std::dynamic_pointer_cast<StateStore>(provider);
  return store ? store : std::make_shared<ProviderAsStore>(provider);
}

OpenStore::OpenStore(const std::shared_ptr<StateProvider>& provider, Mode mode)
    : store_(storeOf(provider)), last_(mode == Mode::Read ? store_->openToRead() : store_->open()) {}

OpenStore::~OpenStore() {
  try {
    store_->close();
  } catch (const std::exception&) {  // Whatever was to be stored has been, and the caller has its result.
    return;
  }
}

}  // namespace teacup
