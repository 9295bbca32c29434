#include <boost/unordered/unordered_flat_map.hpp>

#include "state/state_store.hpp"

namespace teacup {
namespace {

class MemoryStore final : public StateStore {
 public:
  Reach reach() const override { return Reach::Process; }
  Commit open() override { return last_; }

  std::vector<StateOwner> owners() override {
    std::vector<StateOwner> all;
    all.reserve(tables_.size());
    for (const auto& entry : tables_) all.push_back(entry.first);
    return all;
  }
  void scan(const StateOwner& owner, const EntryVisitor& visit) override {
    const auto table = tables_.find(owner);
    if (table == tables_.end()) return;
    for (const auto& [key, content] : table->second) visit(key.asString(), content.asString());
  }
  void store(const Commit& commit, const StoreChanges& changes) override {
    for (const auto& [owner, changed] : changes) {
      Table& table = tables_[owner];
      if (changed.replacesAll()) table = Table();
      changed.forEach([&](std::string_view key, std::string_view content) {
        if (content.empty()) {
          table.erase(key);
        } else {
          table.insert_or_assign(key, content);
        }
      });
    }
    last_ = commit;
  }

 private:
  /// A Value holds a few bytes more in place than a std::string does, and is smaller.
  using Table = boost::unordered_flat_map<Value, Value, std::hash<Value>>;

  Commit last_;
  std::map<StateOwner, Table> tables_;
};

}  // namespace

std::shared_ptr<StateProvider> memoryStateProvider() { return std::make_shared<MemoryStore>(); }

}  // namespace teacup
