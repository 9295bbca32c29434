#include "control/supervisors.hpp"

#include <teacup/errors.hpp>
#include <teacup/limits.hpp>
#include <teacup/text.hpp>

#include <algorithm>
#include <optional>

namespace teacup {
namespace {

int inSlotRange(int number, int least, std::string_view what) {
  if (number >= least && number <= limits::kWorkers) return number;
  throw Error(
      text::cat("the number of ", what, " must be from ", least, " to ", limits::kWorkers, ", but is ", number));
}

}  // namespace

Supervisors::Supervisors(std::optional<int> count, int slotsEach)
    : elastic_(!count), slotsEach_(inSlotRange(slotsEach, 1, "slots")) {
  for (int left = inSlotRange(count.value_or(1), 0, "supervisors"); left > 0; --left) addLocked(slotsEach);
}

std::string Supervisors::addLocked(int slots) {
  ++added_;
  supervisors_.push_back(
      {text::cat("supervisor-", added_), std::vector<std::string>(static_cast<std::size_t>(slots))});
  return supervisors_.back().id;
}

std::string Supervisors::add(std::optional<int> slots) {
  const std::scoped_lock lock(mutex_);
  return addLocked(inSlotRange(slots.value_or(slotsEach_), 1, "slots"));
}

std::vector<std::string> Supervisors::remove(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(supervisors_, id, &Supervisor::id);
  if (found == supervisors_.end()) {
    throw NotAliveException(text::cat("supervisor ", text::quote(id), " does not exist on cluster"));
  }
  std::vector<std::string> owners = std::move(found->owners);
  supervisors_.erase(found);
  std::erase(owners, "");
  return owners;
}

bool Supervisors::isAlive(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(supervisors_, id, &Supervisor::id) != 0;
}

std::string Supervisors::ownerOf(const std::string& workerId) const {
  const std::scoped_lock lock(mutex_);
  for (const Supervisor& supervisor : supervisors_) {
    int port = kFirstPort;
    for (const std::string& owner : supervisor.owners) {
      if (Slot{supervisor.id, port}.id() == workerId && !owner.empty()) return owner;
      ++port;
    }
  }
  throw NotAliveException(text::cat("worker ", text::quote(workerId), " does not exist on cluster"));
}

std::vector<SupervisorInfo> Supervisors::info() const {
  const std::scoped_lock lock(mutex_);
  std::vector<SupervisorInfo> all;
  all.reserve(supervisors_.size());
  for (const auto& [id, owners] : supervisors_) {
    all.push_back({id, static_cast<int>(owners.size()),
                   static_cast<int>(std::ssize(owners) - std::ranges::count(owners, ""))});
  }
  return all;
}

// The slot comes from the supervisor with the most free slots, which spreads a topology's workers.
std::optional<Slot> Supervisors::takeFree(const std::string& owner) {
  const auto freeSlots = [](const Supervisor& supervisor) { return std::ranges::count(supervisor.owners, ""); };
  auto roomiest = std::ranges::max_element(supervisors_, {}, freeSlots);
  if (roomiest == supervisors_.end() || freeSlots(*roomiest) == 0) {
    if (!elastic_) return std::nullopt;
    addLocked(slotsEach_);
    roomiest = supervisors_.end() - 1;
  }
  const auto slot = std::ranges::find(roomiest->owners, "");
  *slot = owner;
  return Slot{roomiest->id, kFirstPort + static_cast<int>(slot - roomiest->owners.begin())};
}

std::vector<Slot> Supervisors::claim(const std::string& owner, std::vector<Slot> held, std::size_t wanted) {
  const std::scoped_lock lock(mutex_);
  std::vector<Slot> slots;
  for (Slot& slot : held) {
    const auto supervisor = std::ranges::find(supervisors_, slot.supervisor, &Supervisor::id);
    const bool alive = supervisor != supervisors_.end();
    if (slots.size() == wanted) {
      if (alive) supervisor->owners[static_cast<std::size_t>(slot.port - kFirstPort)].clear();
    } else if (alive) {
      slots.push_back(std::move(slot));
    } else if (std::optional<Slot> replacement = takeFree(owner)) {
      slots.push_back(std::move(*replacement));
    }
  }
  while (slots.size() < wanted) {
    std::optional<Slot> slot = takeFree(owner);
    if (!slot) break;
    slots.push_back(std::move(*slot));
  }
  return slots;
}

}  // namespace teacup
