#include <teacup/state/state_provider.hpp>

#include <unordered_map>

namespace teacup {
namespace {

class MemoryProvider final : public StateProvider {
 public:
  Reach reach() const override { return Reach::Process; }
  Commit open() override { return last_; }
  void load(const StateOwner& owner, const std::function<void(Value, Value)>& add) override {
    for (const auto& [key, value] : tables_[owner]) add(key, value);
  }
  void commit(const Commit& commit, const StateChanges& changes) override {
    for (const auto& [owner, changed] : changes) {
      auto& table = tables_[owner];
      for (const auto& [key, value] : changed) {
        if (value) {
          table.insert_or_assign(key, *value);
        } else {
          table.erase(key);
        }
      }
    }
    last_ = commit;
  }

 private:
  Commit last_;
  std::map<StateOwner, std::unordered_map<Value, Value>> tables_;
};

}  // namespace

std::shared_ptr<StateProvider> memoryStateProvider() { return std::make_shared<MemoryProvider>(); }

}  // namespace teacup
